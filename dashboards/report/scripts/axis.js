import { themeColour } from './dom.js';
import { formatNumber, formatQuantity, suitableUnit } from './units.js';

/**
 * @typedef {import('./types.js').Axis} Axis
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 * @typedef {import('./types.js').Span} Span
 * @typedef {import('./types.js').Tick} Tick
 * @typedef {import('./uplot.js').uPlot} uPlot
 */

const axisFont = '12px system-ui, sans-serif';
/** In pixels: a digit of that font, and a letter of ordinary words. */
const [letterWidth, meanLetterWidth] = [7.5, 6.4];

/**
 * uPlot's options for an axis. A linear axis names its unit in its title. A
 * logarithmic one spans several units, so each tick names its own.
 * @param {Axis} axis
 * @param {'x' | 'y'} scale
 */
export function axisOptions(axis, scale) {
  const unitOf = (/** @type {uPlot} */ plot) => suitableUnit(axis.unit, Math.max(plot.scales[scale].max, -plot.scales[scale].min));
  const room = (/** @type {uPlot} */ plot) => scale === 'x' ? plot.over.clientWidth : plot.over.clientHeight;
  return {
    font: axisFont,
    labelFont: axisFont,
    labelSize: 18,
    size: (/** @type {uPlot} */ _plot, /** @type {string[] | null} */ labels) => scale === 'x' ? 26 : widthFor(labels || []),
    space: scale === 'x' ? 70 : 32,
    gap: 3,
    stroke: () => themeColour('muted'),
    grid: { stroke: () => themeColour('grid'), width: 1 },
    ticks: { stroke: () => themeColour('rule'), width: 1, size: 4 },
    label: (/** @type {uPlot} */ plot) => {
      const unit = axis.log ? 'log scale' : unitOf(plot).name;
      const whole = axis.title && unit ? `${axis.title} (${unit})` : axis.title || unit;
      // The figure's title names what the axis has no room for.
      return whole.length * meanLetterWidth > room(plot) + 50 ? unit : whole;
    },
    values: (/** @type {uPlot} */ plot, /** @type {number[]} */ ticks) => ticks.map((tick) =>
      axis.log ? formatQuantity(tick, axis.unit, 6) : formatNumber(tick / unitOf(plot).size, 9)),
    ...(axis.log && {
      splits: (/** @type {uPlot} */ plot) => logTicks(plot.scales[scale], scale === 'x' ? Math.max(room(plot) / 70, 3) : 8),
      filter: (/** @type {uPlot} */ _plot, /** @type {number[]} */ ticks) => ticks,
    }),
    ...(axis.ticks && namedTicks(axis.ticks)),
  };
}

/**
 * The width of a y axis. Charts above one another line up, unless a label is unusually long.
 * @param {string[]} labels
 */
export function widthFor(labels) {
  return Math.max(56, ...labels.map((label) => 10 + label.length * letterWidth));
}

/**
 * uPlot's options for an axis whose ticks are given. A label is cut to the room
 * between its neighbours, and left out if that is too little to read.
 * @param {Tick[]} ticks
 */
function namedTicks(ticks) {
  const leastLetters = 6;
  const inView = (/** @type {uPlot} */ { scales }) => ticks.filter(({ at }) => at >= scales.x.min && at <= scales.x.max);
  return {
    splits: (/** @type {uPlot} */ plot) => inView(plot).map(({ at }) => at),
    filter: (/** @type {uPlot} */ _plot, /** @type {number[]} */ splits) => splits,
    values(/** @type {uPlot} */ plot) {
      const visible = inView(plot);
      const letters = Math.max(Math.floor(plot.over.clientWidth / visible.length / letterWidth) - 1, leastLetters);
      let usedTo = -Infinity;
      return visible.map(({ at, label }) => {
        const text = label.length > letters ? `${label.slice(0, letters - 1)}…` : label;
        const [centre, half] = [plot.valToPos(at, 'x'), text.length * letterWidth / 2];
        if (centre - half < usedTo) {
          return '';
        }
        usedTo = centre + half;
        return text;
      });
    },
  };
}

/**
 * Round ticks for a linear axis.
 * @param {Span} span
 * @param {number} most
 */
export function linearTicks({ min, max }, most) {
  const power = 10 ** Math.floor(Math.log10((max - min) / most));
  const step = power * Number([1, 2, 5, 10].find((multiple) => (max - min) / (multiple * power) <= most));
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

/**
 * The densest round ticks of which no more than most fall in the span. A narrow span is nearly linear, and has such ticks.
 * @param {Span} span
 * @param {number} most
 */
function logTicks({ min, max }, most) {
  if (max / min < 3) {
    return linearTicks({ min, max }, most - 1);
  }
  const ticksAt = (/** @type {number[]} */ multiples) => {
    const ticks = [];
    for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power++) {
      ticks.push(...multiples.map((multiple) => multiple * 10 ** power));
    }
    return ticks.filter((tick) => tick >= min && tick <= max);
  };
  const choices = [[1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3]].map(ticksAt);
  const stride = Math.ceil(ticksAt([1]).length / most);
  return choices.find((choice) => choice.length <= most) || ticksAt([1]).filter((tick) => Math.round(Math.log10(tick)) % stride === 0);
}

/**
 * Scales a view about a point and shifts it, staying within the whole axis.
 * @param {ChartSpec} spec
 * @param {Span} view
 * @param {{factor?: number, shift?: number, about?: number}} change shift is in widths of the view
 * @returns {Span}
 */
export function movedView({ whole, x }, view, { factor = 1, shift = 0, about }) {
  const flat = x.log ? Math.log : Number;
  const back = x.log ? Math.exp : Number;
  const [low, high, first, last] = [view.min, view.max, whole.min, whole.max].map((value) => flat(value));
  // Beyond a millionth of the axis there is nothing more to see, and ticks run out of digits.
  const width = Math.max((high - low) * factor, (last - first) / 1e6);
  if (width >= last - first) {
    return whole;
  }
  const centre = about === undefined ? (low + high) / 2 : flat(about);
  const start = Math.min(Math.max(centre + (shift - 0.5) * width, first), last - width);
  return { min: back(start), max: back(start + width) };
}
