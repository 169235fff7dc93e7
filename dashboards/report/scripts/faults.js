import { themeColour } from './dom.js';
import { uPlot } from './uplot.js';

/** @typedef {import('./data.js').Fault} Fault */

const [laneHeight, mostLanes] = [16, 4];

/**
 * Faults that follow one another share one lane. If any overlap, there are lanes for their names too.
 * @param {Fault[]} faults in order of their start
 */
function countLanes(faults) {
  const overlap = faults.slice(0, -1).some(({ until }, i) => until === null || until > faults[i + 1].at);
  return overlap ? Math.min(faults.length, mostLanes) : 1;
}

/**
 * The room that drawFaults needs above a plot, beyond that for one lane.
 * @param {Fault[]} faults
 */
export function faultHeadroom(faults) {
  return (countLanes(faults) - 1) * laneHeight;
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
  const lanes = Array.from({ length: countLanes(faults) }, (_, i) =>
    ({ y: bbox.top - (i * laneHeight + 3) * pixel, barTo: -Infinity, labelTo: -Infinity }));
  let shadedTo = -Infinity;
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
    if (right > shadedTo) {
      ctx.fillStyle = shade;
      ctx.fillRect(Math.max(left, shadedTo), bbox.top, right - Math.max(left, shadedTo), bbox.height);
      shadedTo = right;
    }
    ctx.fillStyle = ink;
    if (fault.at >= min) {
      ctx.fillRect(left, bbox.top, pixel, bbox.height);
    }
    const width = ctx.measureText(fault.label).width;
    const start = Math.max(Math.min(left, bbox.left + bbox.width - width), bbox.left);
    const free = lanes.filter(({ barTo }) => barTo <= left);
    const lane = free.find(({ labelTo }) => labelTo < start) || free[0] || lanes[lanes.length - 1];
    ctx.fillRect(left, lane.y, Math.max(right - left, pixel), 2.5 * pixel);
    lane.barTo = Math.max(lane.barTo, right);
    if (lane.labelTo < start) {
      ctx.fillText(fault.label, start, lane.y);
      lane.labelTo = start + width + 8 * pixel;
    }
  }
  ctx.restore();
}
