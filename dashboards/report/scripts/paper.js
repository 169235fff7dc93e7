import { axisOptions, linearTicks, widthFor } from './axis.js';
import { themeColour } from './dom.js';
import { sketchLegend } from './legend.js';
import { strokeLine } from './pen.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./chart.js').Chart} Chart
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 * @typedef {import('./uplot.js').uPlot} uPlot
 */

/**
 * What a saved chart says beneath its title, above all what it does not show.
 * @param {Chart} chart
 */
export function chartNotes(chart) {
  const { spec: { note = '', whole, x }, view } = chart;
  const zoomed = view !== whole && !x.ticks;
  const extent = [whole.min, whole.max].map((end) => formatQuantity(end, x.unit, 3)).join(' to ');
  return [note, chart.showsAll ? '' : chart.beyondAxis(), zoomed ? `This is a part of ${extent}.` : ''];
}

/**
 * Draws a chart as it is zoomed, with a legend and without its cursor.
 * @param {Sketch} sketch
 * @param {Chart} chart
 */
export function sketchChart(sketch, chart) {
  const { spec, schemes, shown, view } = chart;
  const [min, max] = chart.heightInView();
  const bbox = { left: 0, top: 18 + (spec.headroom || 0), width: 0, height: 260 };
  const bottom = bbox.top + bbox.height;
  const scales = { x: view, y: { min, max } };
  const valToPos = (/** @type {number} */ value, /** @type {'x' | 'y'} */ scale) => {
    // Zero lies far below a logarithmic axis, but a file needs a finite number.
    const flat = (/** @type {number} */ v) => spec[scale].log ? Math.log(Math.max(v, scales[scale].min / 10)) : v;
    const share = (flat(value) - flat(scales[scale].min)) / (flat(scales[scale].max) - flat(scales[scale].min));
    return scale === 'x' ? bbox.left + share * bbox.width : bottom - share * bbox.height;
  };
  // All that the axes and the underlays ask of a plot.
  const over = { clientWidth: 0, clientHeight: bbox.height };
  const plot = /** @type {uPlot} */ (/** @type {unknown} */ ({ ctx: sketch, bbox, scales, valToPos, over }));
  const [ink, grid] = [themeColour('ink'), themeColour('rule')];
  const right = sketch.width - 18;

  sketch.fillStyle = ink;
  for (const scale of /** @type {('x' | 'y')[]} */ (['y', 'x'])) {
    const across = scale === 'x';
    const axis = axisOptions({ ...spec[scale], title: spec[scale].title || (across ? '' : spec.title) }, scale);
    const ticks = axis.splits ? axis.splits(plot) : linearTicks(scales[scale], 8);
    const labels = axis.values(plot, ticks);
    if (!across) {
      bbox.left = 10 + widthFor(labels);
      over.clientWidth = bbox.width = right - bbox.left;
    }
    [sketch.textAlign, sketch.textBaseline] = across ? ['center', 'top'] : ['right', 'middle'];
    labels.forEach((label, i) => {
      const at = valToPos(ticks[i], scale);
      const line = across ? [{ x: at, y: bbox.top }, { x: at, y: bottom }] : [{ x: bbox.left, y: at }, { x: right, y: at }];
      strokeLine(sketch, line, grid, 0.5);
      sketch.fillText(label, across ? at : bbox.left - 5, across ? bottom + 8 : at);
    });
    [sketch.textAlign, sketch.textBaseline] = ['center', 'alphabetic'];
    const labelAt = across ? { x: bbox.left + bbox.width / 2, y: bottom + 36 } : { x: 9, y: bbox.top + bbox.height / 2 };
    sketch.write(axis.label(plot), labelAt, !across);
  }
  strokeLine(sketch, [{ x: bbox.left, y: bbox.top }, { x: bbox.left, y: bottom }, { x: right, y: bottom }], ink, 0.75);
  if (spec.underlay) {
    spec.underlay(plot);
  }

  const entries = schemes.flatMap(({ name }, column) => shown[column] ? { name, column, mark: chart.markOf(column) } : []);
  for (const { column, mark } of spec.step ? entries : []) {
    Object.assign(sketch, { strokeStyle: themeColour(mark.colour), lineWidth: mark.width, dash: mark.dash });
    sketchSteps(sketch, plot, spec, column);
  }
  sketch.height = sketchLegend(sketch, entries, { x: bbox.left, y: bottom + 56 });
}

/**
 * @param {Sketch} sketch
 * @param {uPlot} plot
 * @param {ChartSpec} spec
 * @param {number} column
 */
function sketchSteps(sketch, plot, { table: { x, columns }, step }, column) {
  const { bbox, scales: { x: { min, max } } } = plot;
  sketch.save();
  sketch.beginPath();
  sketch.rect(bbox.left, bbox.top - 1, bbox.width, bbox.height + 2);
  sketch.clip();
  sketch.beginPath();
  let joined = false;
  for (let i = 1; i < x.length; i++) {
    const value = columns[column][step < 0 ? i : i - 1];
    if (value === null || x[i] < min || x[i - 1] > max) {
      joined = false;
      continue;
    }
    const y = plot.valToPos(value, 'y');
    sketch[joined ? 'lineTo' : 'moveTo'](plot.valToPos(Math.max(x[i - 1], min), 'x'), y);
    sketch.lineTo(plot.valToPos(Math.min(x[i], max), 'x'), y);
    joined = true;
  }
  sketch.stroke();
  sketch.restore();
}
