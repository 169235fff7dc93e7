import { themeColour } from './dom.js';
import { assignLanes } from './lanes.js';
import { uPlot } from './uplot.js';

/** @typedef {import('./data.js').Fault} Fault */

/** Faults beyond mostLanes at one time share the last lane. */
const [laneHeight, mostLanes] = [16, 4];

/** @param {Fault[]} faults in order of their start */
function faultLanes(faults) {
  const spans = faults.map(({ at, until }) => ({ start: at, end: until === null ? Infinity : until }));
  return assignLanes(spans).map((lane) => Math.min(lane, mostLanes - 1));
}

/**
 * The room that drawFaults needs above a plot, beyond that for one lane.
 * @param {Fault[]} faults
 */
export function faultHeadroom(faults) {
  return Math.max(0, ...faultLanes(faults)) * laneHeight;
}

/**
 * Shades the time under any fault. Above the plot each has a bar, in a lane apart from those that it overlaps,
 * and its name where there is room.
 * @param {uPlot} plot
 * @param {Fault[]} faults in order of their start
 */
export function drawFaults(plot, faults) {
  const { ctx, bbox } = plot;
  const { min, max } = plot.scales.x;
  const pixel = uPlot.pxRatio;
  const [ink, shade] = [themeColour('fault'), themeColour('fault-fill')];
  const lanes = faultLanes(faults);
  const labelledTo = Array(mostLanes).fill(-Infinity);
  let shadedTo = -Infinity;
  ctx.save();
  ctx.font = `${11 * pixel}px system-ui, sans-serif`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'bottom';
  faults.forEach((fault, i) => {
    const until = fault.until === null ? Infinity : fault.until;
    if (fault.at > max || until < min) {
      return;
    }
    const left = Math.round(plot.valToPos(Math.max(fault.at, min), 'x', true));
    const right = Math.round(plot.valToPos(Math.min(until, max), 'x', true));
    const barTop = bbox.top - (lanes[i] * laneHeight + 3) * pixel;
    if (right > shadedTo) {
      ctx.fillStyle = shade;
      ctx.fillRect(Math.max(left, shadedTo), bbox.top, right - Math.max(left, shadedTo), bbox.height);
      shadedTo = right;
    }
    ctx.fillStyle = ink;
    ctx.fillRect(left, barTop, Math.max(right - left, pixel), 2.5 * pixel);
    if (fault.at >= min) {
      ctx.fillRect(left, bbox.top, pixel, bbox.height);
    }
    const width = ctx.measureText(fault.label).width;
    const start = Math.max(Math.min(left, bbox.left + bbox.width - width), bbox.left);
    if (start > labelledTo[lanes[i]]) {
      ctx.fillText(fault.label, start, barTop);
      labelledTo[lanes[i]] = start + width + 8 * pixel;
    }
  });
  ctx.restore();
}
