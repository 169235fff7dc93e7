import { axisOptions, movedView } from './axis.js';
import { append, element, textSpan, themeColour } from './dom.js';
import { chartRows, offerExports } from './export.js';
import { markOf, markSample } from './legend.js';
import { topOfBulk } from './outliers.js';
import { chartNotes, sketchChart } from './paper.js';
import { peakIn } from './table.js';
import { formatQuantity } from './units.js';
import { uPlot } from './uplot.js';

/**
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 * @typedef {import('./types.js').Span} Span
 */

/** @type {Map<HTMLElement, Chart>} the chart in each figure */
const chartIn = new Map();

/**
 * The charts that share a cursor.
 * @param {string} link
 */
export function linkedCharts(link) {
  return [...chartIn.values()].filter(({ spec }) => spec.link === link);
}

/** One zoomable plot with a line per scheme, and the readout beneath it. */
export class Chart {
  /**
   * If the figure has a chart, this one takes over its zoom and its cursor.
   * @param {HTMLElement} figure
   * @param {Scheme[]} schemes
   * @param {boolean[]} shown by scheme; shared with the other charts
   * @param {ChartSpec} spec
   */
  constructor(figure, schemes, shown, spec) {
    this.schemes = schemes;
    this.shown = shown;
    this.spec = spec;
    this.figure = figure;
    const former = chartIn.get(figure);
    /** @type {Span} */
    this.view = former && former.view !== former.spec.whole ? former.view : spec.whole;
    if (former) {
      former.destroy();
      const { left = -1, top = -1 } = former.plot.cursor;
      requestAnimationFrame(() => left >= 0 && chartIn.get(figure) === this && this.plot.setCursor({ left, top }));
    }
    chartIn.set(figure, this);
    this.box = element('.plot', figure);
    this.box.style.paddingBottom = `${spec.headroom || 0}px`;
    this.readout = element('.readout', figure);
    /** @type {boolean} whether the y axis takes in the outliers too */
    this.showsAll = former ? former.showsAll : false;
    this.outliers = figure.querySelector('.outliers') || append(figure, 'p', '', 'outliers note');
    /** @type {uPlot} */
    this.plot = new uPlot(this.options(), [spec.table.x, ...spec.table.columns], this.box);
    this.resizer = new ResizeObserver(() => this.plot.setSize(this.size()));
    this.resizer.observe(this.box);
    this.playhead = this.plot.over.appendChild(textSpan('', 'playhead'));
    this.playhead.hidden = true;
    this.plot.over.onclick = () => this.pick();
    offerExports(figure, {
      title: spec.title, notes: () => chartNotes(this), draw: (sketch) => sketchChart(sketch, this), rows: () => chartRows(this),
    });
    this.box.onkeydown = (event) => this.press(event);
    this.box.ondblclick = () => spec.onZoom(spec.whole);
    // Only the chart in use speaks: the linked ones change at the same time.
    this.box.onfocus = () => this.readout.setAttribute('aria-live', 'polite');
    this.box.onblur = () => this.readout.removeAttribute('aria-live');
  }

  size() {
    return { width: this.box.clientWidth, height: this.box.clientHeight };
  }

  options() {
    const { x, y, step, link, underlay } = this.spec;
    const logarithmic = 3;
    return {
      ...this.size(),
      padding: [18 + (this.spec.headroom || 0), 18, 0, 0],
      legend: { show: false },
      scales: {
        x: { time: false, distr: x.log ? logarithmic : 1, range: () => [this.view.min, this.view.max] },
        y: { distr: y.log ? logarithmic : 1, range: () => this.heightInView() },
      },
      axes: [axisOptions(x, 'x'), axisOptions(y, 'y')],
      series: [{}, ...this.schemes.map((scheme, i) => ({
        show: this.shown[i],
        stroke: () => themeColour(`colour-${scheme.colour}`),
        width: this.markOf(i).width,
        dash: scheme.dash.map((length) => length * uPlot.pxRatio),
        paths: step ? uPlot.paths.stepped({ align: step }) : () => null,
        points: { show: false },
      }))],
      cursor: {
        y: false,
        points: { size: step ? 7 : 0 },
        drag: { x: true, y: false, setScale: false, dist: 4 },
        bind: { dblclick: () => null },
        ...(link && { sync: { key: link, filters: { pub: (/** @type {string} */ type) => type === 'mousemove' } } }),
      },
      hooks: {
        drawAxes: underlay ? [underlay] : [],
        draw: [(/** @type {uPlot} */ plot) => this.describe(plot), () => this.describeOutliers()],
        setCursor: [(/** @type {uPlot} */ plot) => this.describe(plot)],
        setSelect: [(/** @type {uPlot} */ plot) => this.zoomToSelection(plot)],
      },
    };
  }

  /** @param {number} column */
  markOf(column) {
    return this.spec.mark ? this.spec.mark(column) : markOf(this.schemes[column], column, { line: true, marker: false });
  }

  heightInView(all = this.showsAll) {
    const { height, table } = this.spec;
    if (height) {
      const { min, max } = typeof height === 'function' ? height(all) : height;
      return [min, max];
    }
    const peaks = table.columns.flatMap((_, i) => this.shown[i] ? peakIn(table, i, this.view) || 0 : []);
    const [highest, top] = [Math.max(0, ...peaks), topOfBulk(peaks)];
    return [0, (all || !(top < highest) ? highest * 1.05 : top * 1.25) || 1];
  }

  /** Names what the y axis leaves out while it fits the rest. It is empty if that is nothing. */
  beyondAxis() {
    const { table, y, height } = this.spec;
    const [min, max] = this.heightInView(false);
    if (String([min, max]) === String(this.heightInView(true))) {
      return '';
    }
    const beyond = this.schemes.flatMap(({ name }, i) => {
      const values = height ? table.columns[i] : [peakIn(table, i, this.view)];
      const outside = values.flatMap((value) => value !== null && (value < min || value > max) ? value : []);
      const extremes = new Set([Math.min(...outside), Math.max(...outside)].map((value) => formatQuantity(value, y.unit, 3)));
      return this.shown[i] && outside.length ? `${name} at ${[...extremes].join(' to ')}` : [];
    });
    return beyond.length ? `Off the scale: ${beyond.join('; ')}.` : 'Some intervals run off the scale.';
  }

  describeOutliers() {
    const beyond = this.beyondAxis();
    const note = this.outliers.querySelector('span') || append(this.outliers, 'span');
    const button = this.outliers.querySelector('button') || append(this.outliers, 'button');
    this.outliers.toggleAttribute('hidden', !beyond);
    note.textContent = this.showsAll ? '' : beyond;
    button.textContent = this.showsAll ? 'Fit the rest' : 'Show all';
    button.onclick = () => {
      this.showsAll = !this.showsAll;
      this.refresh();
    };
  }

  /**
   * Writes each scheme's value at the cursor into the readout.
   * @param {uPlot} plot
   */
  describe(plot) {
    const { table, x, y, resting, reading } = this.spec;
    const index = typeof plot.cursor.idx === 'number' ? plot.cursor.idx : -1;
    const entries = this.schemes.map((scheme, i) => {
      const value = table.columns[i][index];
      const plain = typeof value === 'number' ? formatQuantity(value, y.unit) : '–';
      const atCursor = reading && index >= 0 ? reading(i, index) : plain;
      const entry = textSpan(`${scheme.name} `);
      entry.prepend(markSample(this.markOf(i)));
      entry.append(textSpan(index < 0 ? resting.value(i, this.view) : atCursor, 'value'));
      return entry;
    });
    const label = index < 0 ? resting.label : `At ${x.ticks ? x.ticks[index].label : formatQuantity(table.x[index], x.unit, 5)}`;
    this.readout.replaceChildren(textSpan(label), ...entries.filter((_, i) => this.shown[i]));
  }

  /** @param {uPlot} plot */
  zoomToSelection(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ width: 0, height: 0 }, false);
    if (width > 0) {
      this.spec.onZoom(movedView(this.spec, { min: plot.posToVal(left, 'x'), max: plot.posToVal(left + width, 'x') }, {}));
    }
  }

  /** @param {{factor?: number, shift?: number, about?: number}} change */
  move(change) {
    this.spec.onZoom(movedView(this.spec, this.view, change));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const index = this.plot.cursor.idx;
    const about = typeof index === 'number' ? this.spec.table.x[index] : undefined;
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      'ArrowLeft': () => this.stepCursor(-stride),
      'ArrowRight': () => this.stepCursor(stride),
      '+': () => this.move({ factor: 0.5, about }),
      '=': () => this.move({ factor: 0.5, about }),
      '-': () => this.move({ factor: 2 }),
      '0': () => this.spec.onZoom(this.spec.whole),
      'Enter': () => this.pick(),
      'Escape': () => this.plot.setCursor({ left: -10, top: -10 }, true, true),
    };
    const action = actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  /**
   * Moves the cursor by some points, and the view with it at the edge.
   * @param {number} points
   */
  stepCursor(points) {
    const { x } = this.spec.table;
    const from = this.plot.cursor.idx;
    const wanted = typeof from === 'number' ? from + points : x.findIndex((at) => at >= this.view.min);
    const at = x[Math.min(Math.max(wanted, 0), x.length - 1)];
    if (at < this.view.min || at > this.view.max) {
      this.move({ about: at });
    }
    // uPlot applies a new scale in a microtask, which has to come first.
    queueMicrotask(() => this.plot.setCursor({ left: this.plot.valToPos(at, 'x'), top: 1 }, true, true));
  }

  pick() {
    const index = this.plot.cursor.idx;
    if (this.spec.onPick && typeof index === 'number') {
      this.spec.onPick(this.spec.table.x[index]);
    }
  }

  /** @param {number} at where to stand the playhead, on a linear axis */
  mark(at) {
    const { min, max } = this.view;
    this.playhead.hidden = at < min || at > max;
    this.playhead.style.left = `${100 * (at - min) / (max - min)}%`;
  }

  /** @param {Span} view */
  show(view) {
    this.view = view;
    this.plot.setScale('x', view);
  }

  /** Draws again after the theme or the choice of schemes has changed. */
  refresh() {
    this.shown.forEach((show, i) => this.plot.setSeries(i + 1, { show }));
    this.plot.redraw(true, true);
  }

  destroy() {
    chartIn.delete(this.figure);
    this.resizer.disconnect();
    this.plot.destroy();
  }
}
