import { Chart } from './chart.js';
import { element, schemeName } from './dom.js';
import { drawingOf } from './drawing.js';
import { drawFaults, faultHeadroom } from './faults.js';
import { shortRuns } from './outliers.js';
import { pathDrawing } from './path.js';
import { describeSampling } from './sampling.js';
import { describeSplit, splitBars, totalTime } from './splits.js';
import { alignCurves, peakIn } from './table.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts & {states: import('./data.js').State[]}} Explained
 * @typedef {import('./data.js').Flow} Flow
 */

/**
 * Shows one flow: its cause, its path, its states and its rate.
 * @param {Flow} flow
 * @param {Flow[]} versions the same flow in every scheme that lists it
 * @param {Explained} data
 */
export function showFlow(flow, versions, data) {
  const { id, group, src, dst, bytes, start, status, cause, bottleneck, rivals = [] } = flow;
  const scheme = data.schemes[flow.run];
  element('#flow .about h3').replaceChildren(
    schemeName(scheme), `Flow ${id} of ${group}: ${formatQuantity(bytes, 'B')} from ${src} to ${dst}`);
  const sharedWith = rivals.length ? `, which it shared with ${rivals.length > 1 ? 'flows' : 'flow'} ${rivals.join(', ')}` : '';
  element('#flow .about p').textContent = [
    (flow.times || start > 0) && `It started at ${formatQuantity(start, 'ns')}.`,
    flow.times ? describeSplit(flow, data.states) : `It ${status === 'failed' ? 'failed' : 'did not finish'}.`,
    !flow.times && cause && `Its time was spent ${cause}.`,
    bottleneck && `Its bottleneck was ${bottleneck}${sharedWith}.`,
  ].filter(Boolean).join(' ');
  drawingOf(element('#flow-path')).show(pathDrawing(`Path of flow ${id} under ${scheme.name}`, flow));
  const absent = versions.length < data.schemes.length ? 'Schemes that are hidden, or do not list this flow, are left out.' : '';
  const bars = splitBars(`Where the time of flow ${id} went`, versions, data);
  drawingOf(element('#flow-states')).show({ ...bars, resting: `${absent} ${bars.resting}`.trim() });
  drawRate(flow, versions, data);
}

/**
 * The last step ends with the flow. If that leaves little of it, it joins the one before, or one packet would be a peak.
 * @param {Flow} flow
 * @param {number} origin where on the axis the flow starts
 */
function rateCurve(flow, origin) {
  const bitsPerSecond = 8e9;
  const { step, times, delivered = [] } = flow;
  const end = times ? totalTime(flow) : Infinity;
  const count = step > 0 ? Math.min(delivered.length, Math.max(Math.round(end / step), 1)) : 0;
  const ends = Array.from({ length: count }, (_, i) => times && i === count - 1 ? end : (i + 1) * step);
  const bytes = ends.map((_, i) => i < count - 1 ? delivered[i] : delivered.slice(i).reduce((sum, more) => sum + more));
  return { x: ends.map((at) => origin + at), y: ends.map((at, i) => bytes[i] / (at - i * step || step) * bitsPerSecond) };
}

/**
 * A flow that gave up early is not a quick one, so it does not set the view.
 * @param {Flow[]} versions
 * @param {import('./data.js').Scheme[]} schemes of the versions
 * @param {number[]} ends of the versions
 * @param {number} origin
 */
function shortFlows(versions, schemes, ends, origin) {
  const lastCompleted = Math.max(...ends.filter((_, i) => versions[i].times));
  const counts = versions.map(({ times }, i) => Boolean(times) || ends[i] > lastCompleted);
  return shortRuns(schemes.filter((_, i) => counts[i]), ends.filter((_, i) => counts[i]), origin);
}

/**
 * @param {Flow} flow
 * @param {Flow[]} versions
 * @param {Explained} data
 */
function drawRate({ id, start }, versions, { schemes, faults = [] }) {
  // A flow that waits for others starts at another time in each scheme.
  const together = versions.every((version) => version.start === start);
  const origin = together ? start : 0;
  const curves = versions.map((version) => rateCurve(version, origin));
  const table = alignCurves(curves, [origin], (x, y, next) => next < x.length ? y[next] : null);
  const whole = { min: origin, max: Math.max(table.x[table.x.length - 1], origin + 1) };
  const title = `Rate at which flow ${id} arrived`;
  element('#flow-rate h3').textContent = title;
  const shown = versions.map(({ run }) => schemes[run]);
  const short = shortFlows(versions, shown, curves.map(({ x }) => x[x.length - 1] || origin), origin);
  const zoom = short ? `It opens ${short.words}. A double click shows it all.` : '';
  const note = describeSampling(shown, versions.map(({ step }) => step));
  element('#flow-rate > .note').textContent = `${zoom} ${note}`.trim();
  /** @type {Chart} */
  const chart = new Chart(element('#flow-rate'), shown, versions.map(() => true), {
    title,
    note,
    table,
    x: { title: together ? 'Lab time' : 'Time since its start', unit: 'ns' },
    y: { title: '', unit: 'b/s' },
    whole,
    step: -1,
    resting: { label: 'Peak', value: (column, view) => formatQuantity(peakIn(table, column, view) || 0, 'b/s') },
    underlay: (plot) => drawFaults(plot, together ? faults : []),
    headroom: together ? faultHeadroom(faults) : 0,
    onZoom: (view) => chart.show(view),
  });
  // A new chart takes over the zoom of the last, which was another flow's.
  chart.show(short ? short.view : whole);
}
