import { themeColour } from './dom.js';
import { formatQuantity } from './units.js';
import { uPlot } from './uplot.js';

/**
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./data.js').Scheme} Scheme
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
 * A y axis with room for the estimates and their intervals.
 * @param {Estimate[]} estimates
 * @param {boolean} log
 * @returns {Span}
 */
export function heightFor(estimates, log) {
  const values = estimates.flatMap(({ mean, low, high }) => [mean, low, high]).map(Number).filter((value) => value > 0);
  if (values.length === 0) {
    return log ? { min: 0.5, max: 2 } : { min: 0, max: 1 };
  }
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((most / least) ** 0.06, 1.02);
  return log ? { min: least / margin, max: most * margin } : { min: 0, max: most * 1.06 };
}

/**
 * Draws one scheme's means as points with whiskers.
 * @param {uPlot} plot
 * @param {Scheme} scheme
 * @param {{at: number, estimate: Estimate}[]} points
 * @param {{joined: boolean, offset: number}} style offset, in pixels, keeps equal schemes from hiding each other
 */
export function drawEstimates(plot, scheme, points, { joined, offset }) {
  const { ctx, bbox } = plot;
  const pixel = uPlot.pxRatio;
  const radius = 3.5 * pixel;
  // An interval may reach below zero, where neither axis does.
  const yOf = (/** @type {number} */ value) => plot.valToPos(Math.max(value, plot.scales.y.min), 'y', true);
  const xOf = (/** @type {number} */ at) => plot.valToPos(at, 'x', true) + offset * pixel;
  const colour = themeColour(`colour-${scheme.colour}`);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top - 2 * radius, bbox.width, bbox.height + 4 * radius);
  ctx.clip();
  ctx.strokeStyle = colour;
  ctx.lineWidth = 1.75 * pixel;

  ctx.beginPath();
  ctx.setLineDash(scheme.dash.map((length) => length * pixel));
  points.forEach(({ at, estimate: { mean } }, i) => {
    if (mean !== null) {
      const continues = joined && i > 0 && points[i - 1].estimate.mean !== null;
      ctx[continues ? 'lineTo' : 'moveTo'](xOf(at), yOf(mean));
    }
  });
  ctx.stroke();

  ctx.setLineDash([]);
  ctx.lineWidth = 1.5 * pixel;
  for (const { at, estimate: { mean, low, high, note } } of points) {
    if (mean === null) {
      continue;
    }
    const x = xOf(at);
    ctx.beginPath();
    if (low !== null && high !== null) {
      for (const y of [yOf(low), yOf(high)]) {
        ctx.moveTo(x - radius, y);
        ctx.lineTo(x + radius, y);
      }
      ctx.moveTo(x, yOf(low));
      ctx.lineTo(x, yOf(high));
    }
    ctx.stroke();
    ctx.beginPath();
    ctx.arc(x, yOf(mean), radius, 0, 2 * Math.PI);
    ctx.fillStyle = note ? themeColour('card') : colour;
    ctx.fill();
    ctx.stroke();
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
  ctx.fillStyle = themeColour('muted');
  ctx.fillRect(bbox.left, Math.round(plot.valToPos(1, 'y', true)), bbox.width, uPlot.pxRatio);
  ctx.restore();
}
