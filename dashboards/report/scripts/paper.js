import { axisOptions } from './axis.js';
import { themeColour } from './dom.js';
import { strokeLine } from './pen.js';

/**
 * @typedef {import('./chart.js').Chart} Chart
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 * @typedef {import('./types.js').Span} Span
 * @typedef {import('./uplot.js').uPlot} uPlot
 */

/**
 * Round ticks for a linear axis.
 * @param {Span} span
 * @param {number} most
 */
function linearTicks({ min, max }, most) {
  const power = 10 ** Math.floor(Math.log10((max - min) / most));
  const step = power * Number([1, 2, 5, 10].find((multiple) => (max - min) / (multiple * power) <= most));
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

/**
 * Draws a chart as it is zoomed, with a legend and without its cursor.
 * @param {Sketch} sketch
 * @param {Chart} chart
 */
export function sketchChart(sketch, chart) {
  const { spec, schemes, shown, view } = chart;
  const [min, max] = chart.heightInView();
  const bbox = { left: 62, top: 16, width: sketch.width - 80, height: 220 };
  const [right, bottom] = [bbox.left + bbox.width, bbox.top + bbox.height];
  const scales = { x: view, y: { min, max } };
  const valToPos = (/** @type {number} */ value, /** @type {'x' | 'y'} */ scale) => {
    // Zero lies far below a logarithmic axis, but a file needs a finite number.
    const flat = (/** @type {number} */ v) => spec[scale].log ? Math.log(Math.max(v, scales[scale].min / 10)) : v;
    const share = (flat(value) - flat(scales[scale].min)) / (flat(scales[scale].max) - flat(scales[scale].min));
    return scale === 'x' ? bbox.left + share * bbox.width : bottom - share * bbox.height;
  };
  // All that the axes and the underlays ask of a plot.
  const plot = /** @type {uPlot} */ (/** @type {unknown} */ ({ ctx: sketch, bbox, scales, valToPos, over: { clientWidth: bbox.width } }));
  const [ink, grid] = [themeColour('ink'), themeColour('rule')];

  sketch.fillStyle = ink;
  for (const scale of /** @type {('x' | 'y')[]} */ (['x', 'y'])) {
    const across = scale === 'x';
    const axis = axisOptions({ ...spec[scale], title: spec[scale].title || spec.title.replace('→', 'to') }, scale);
    const ticks = axis.splits ? axis.splits(plot) : linearTicks(scales[scale], 7);
    [sketch.textAlign, sketch.textBaseline] = across ? ['center', 'top'] : ['right', 'middle'];
    axis.values(plot, ticks).forEach((label, i) => {
      const at = valToPos(ticks[i], scale);
      const line = across ? [{ x: at, y: bbox.top }, { x: at, y: bottom }] : [{ x: bbox.left, y: at }, { x: right, y: at }];
      strokeLine(sketch, line, grid, 0.5);
      sketch.fillText(label, across ? at : bbox.left - 5, across ? bottom + 6 : at);
    });
    [sketch.textAlign, sketch.textBaseline] = ['center', 'alphabetic'];
    const labelAt = across ? { x: bbox.left + bbox.width / 2, y: bottom + 34 } : { x: 9, y: bbox.top + bbox.height / 2 };
    sketch.write(axis.label(plot), labelAt, !across);
  }
  strokeLine(sketch, [{ x: bbox.left, y: bbox.top }, { x: bbox.left, y: bottom }, { x: right, y: bottom }], ink, 0.75);
  if (spec.underlay) {
    spec.underlay(plot);
  }

  const key = { x: bbox.left, y: bottom + 52 };
  [sketch.textAlign, sketch.textBaseline] = ['left', 'middle'];
  schemes.forEach(({ name, colour, dash }, i) => {
    if (!shown[i]) {
      return;
    }
    const width = 44 + sketch.measureText(name).width;
    if (key.x > bbox.left && key.x + width > sketch.width) {
      [key.x, key.y] = [bbox.left, key.y + 16];
    }
    sketch.setLineDash(dash);
    strokeLine(sketch, [{ ...key }, { x: key.x + 24, y: key.y }], themeColour(`colour-${colour}`), i === 0 ? 2 : 1.4);
    sketch.fillText(name, key.x + 29, key.y);
    key.x += width;
    if (spec.step) {
      sketchSteps(sketch, plot, spec, i);
    }
  });
  sketch.height = key.y + 8;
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
