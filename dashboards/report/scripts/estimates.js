import { themeColour } from './dom.js';
import { drawMarker, parityMark } from './legend.js';
import { bottomOfBulk, topOfBulk } from './outliers.js';
import { strokeLine } from './pen.js';
import { formatQuantity } from './units.js';
import { uPlot } from './uplot.js';

/**
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./types.js').Mark} Mark
 * @typedef {import('./types.js').Span} Span
 */

/**
 * @param {Estimate} estimate
 * @param {string} unit
 */
export function formatEstimate({ mean, low, high, note }, unit) {
  const digits = unit === '×' ? 3 : 4;
  const format = (/** @type {number} */ value) => formatQuantity(value, unit, digits);
  const interval = low !== null && high !== null && format(low) !== format(high) && `${format(low)} to ${format(high)}`;
  const remarks = [interval, note].filter(Boolean);
  return (mean === null ? '–' : format(mean)) + (remarks.length ? ` (${remarks.join('; ')})` : '');
}

/**
 * A y axis with room for the estimates and their intervals or, unless all is set, for those that are no outliers.
 * @param {Estimate[]} estimates
 * @param {{log: boolean, all: boolean, including: number[]}} axis including has values that it must reach in any case
 * @returns {Span}
 */
export function heightFor(estimates, { log, all, including }) {
  const drawable = (/** @type {(number | null)[]} */ values) =>
    values.flatMap((value) => value !== null && (value > 0 || !log) ? value : []);
  const means = drawable(estimates.map(({ mean }) => mean));
  const ends = [...including, ...drawable(estimates.flatMap(({ mean, low, high }) => [mean, low, high]))];
  if (!ends.some(Boolean)) {
    return log ? { min: 0.5, max: 2 } : { min: 0, max: 1 };
  }
  const { min: least, max: most } = all || means.length === 0 ? spanOf(ends) : bulkOf(estimates, means, log, including);
  const margin = Math.max((most / least) ** 0.1, 1.02);
  return log ? { min: least / margin, max: most * margin } : { min: Math.min(least * 1.12, 0), max: Math.max(most * 1.12, 0) };
}

/** @param {number[]} values */
function spanOf(values) {
  return { min: values.reduce((a, b) => Math.min(a, b)), max: values.reduce((a, b) => Math.max(a, b)) };
}

/**
 * The span of the means that are no outliers, with as much of their intervals as leaves them room.
 * @param {Estimate[]} estimates
 * @param {number[]} means
 * @param {boolean} log
 * @param {number[]} including
 */
function bulkOf(estimates, means, log, including) {
  const pool = means.length > 2 ? [...means, ...including] : means;
  const bulk = spanOf([log ? bottomOfBulk(pool) : spanOf(pool).min, topOfBulk(pool, log), ...including]);
  const kept = estimates.filter(({ mean }) => mean !== null && mean >= bulk.min && mean <= bulk.max);
  const ends = spanOf([bulk.min, bulk.max, ...kept.flatMap(({ low, high }) => low === null || high === null ? [] : [low, high])]);
  // An interval of a few seeds can be far wider than all the means are apart.
  const factor = Math.max(1.5, Math.sqrt(bulk.max / bulk.min));
  const distance = Math.max(bulk.max, -bulk.min) || Infinity;
  const [floor, ceiling] = log ? [bulk.min / factor, bulk.max * factor] : [bulk.min - distance, bulk.max + distance];
  return { min: Math.max(ends.min, floor), max: Math.min(ends.max, ceiling) };
}

/**
 * Draws one scheme's means as markers with whiskers. A mean that is off the scale is an arrow at its edge.
 * @param {uPlot} plot
 * @param {Mark} mark
 * @param {{at: number, estimate: Estimate}[]} points
 * @param {number} offset in pixels, which keeps equal schemes from hiding each other
 */
export function drawEstimates(plot, mark, points, offset) {
  const { ctx, bbox, scales: { y: { min, max } } } = plot;
  const pixel = uPlot.pxRatio;
  const cap = 3 * pixel;
  const yOf = (/** @type {number} */ value) => plot.valToPos(Math.min(Math.max(value, min), max), 'y', true);
  const xOf = (/** @type {number} */ at) => plot.valToPos(at, 'x', true) + offset * pixel;
  const colour = themeColour(mark.colour);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top - 18 * pixel, bbox.width, bbox.height + 25 * pixel);
  ctx.clip();

  ctx.setLineDash(mark.dash.map((length) => length * pixel));
  [ctx.strokeStyle, ctx.lineWidth] = [colour, mark.width * pixel];
  ctx.beginPath();
  const isOff = (/** @type {number} */ value) => value < min || value > max;
  points.forEach(({ at, estimate: { mean } }, i) => {
    const before = i > 0 ? points[i - 1].estimate.mean : null;
    if (mean !== null && mark.width) {
      // A line along the edge would pass for a level.
      ctx[before === null || (isOff(before) && isOff(mean)) ? 'moveTo' : 'lineTo'](xOf(at), yOf(mean));
    }
  });
  ctx.stroke();

  ctx.setLineDash([]);
  for (const { at, estimate: { mean, low, high, note } } of points) {
    if (mean === null) {
      continue;
    }
    const [x, y] = [xOf(at), yOf(mean)];
    const beyond = Number(mean < min) - Number(mean > max);
    if (beyond) {
      const tip = beyond < 0 ? y - 15 * pixel : y + 6 * pixel;
      const arm = (/** @type {number} */ side) => ({ x: x + side * 4 * pixel, y: tip - beyond * 5 * pixel });
      strokeLine(ctx, [arm(-1), { x, y: tip }, arm(1)], colour, 2 * pixel);
    } else if (low !== null && high !== null) {
      strokeLine(ctx, [{ x, y: yOf(low) }, { x, y: yOf(high) }], colour, 1.25 * pixel);
      // A whisker without its cap goes on beyond the axis.
      [low, high].filter((end) => !isOff(end))
        .forEach((end) => strokeLine(ctx, [{ x: x - cap, y: yOf(end) }, { x: x + cap, y: yOf(end) }], colour, 1.25 * pixel));
    }
    drawMarker(ctx, mark, { x, y: beyond > 0 ? y - 8 * pixel : y }, { pixel, hollow: Boolean(note) });
  }
  ctx.restore();
}

/**
 * Draws the line on which a ratio is 1.
 * @param {uPlot} plot
 */
export function drawParity(plot) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = themeColour(parityMark.colour);
  ctx.fillRect(bbox.left, Math.round(plot.valToPos(1, 'y', true)), bbox.width, uPlot.pxRatio);
  ctx.restore();
}
