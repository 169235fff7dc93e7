import { themeColour } from './dom.js';
import { uPlot } from './uplot.js';

/** @typedef {import('./data.js').Fault} Fault */

/**
 * Shades each fault's span, and names it above the plot where there is room.
 * @param {uPlot} plot
 * @param {Fault[]} faults in order of their start
 */
export function drawFaults(plot, faults) {
  const { ctx, bbox } = plot;
  const { min, max } = plot.scales.x;
  const pixel = uPlot.pxRatio;
  const [ink, shade] = [themeColour('fault'), themeColour('fault-fill')];
  let labelledTo = -Infinity;
  ctx.save();
  ctx.font = `${11 * pixel}px system-ui, sans-serif`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'bottom';
  for (const fault of faults) {
    const until = fault.until === null ? Infinity : fault.until;
    if (fault.at > max || until < min) {
      continue;
    }
    const left = Math.round(plot.valToPos(Math.max(fault.at, min), 'x', true));
    const right = Math.round(plot.valToPos(Math.min(until, max), 'x', true));
    ctx.fillStyle = shade;
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
    ctx.fillStyle = ink;
    if (fault.at >= min) {
      ctx.fillRect(left, bbox.top, pixel, bbox.height);
    }
    const width = ctx.measureText(fault.label).width;
    const start = Math.max(Math.min(left, bbox.left + bbox.width - width), bbox.left);
    if (start > labelledTo) {
      ctx.fillText(fault.label, start, bbox.top - 2 * pixel);
      labelledTo = start + width + 8 * pixel;
    }
  }
  ctx.restore();
}
