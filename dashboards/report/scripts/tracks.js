import { assignLanes } from './lanes.js';

/**
 * @typedef {import('./data.js').Job} Job
 * @typedef {import('./data.js').PackedSpan} PackedSpan
 * @typedef {import('./types.js').Bar} Bar
 * @typedef {import('./types.js').Track} Track
 */

/**
 * The rows of a job's timeline.
 * @param {Job} job
 */
export function jobTracks({ path = [], ranks = [] }) {
  return { path: unpackTrack('critical path', path), ranks: ranks.map(({ host, spans = [] }) => unpackTrack(host, spans)) };
}

/**
 * @param {string} name
 * @param {PackedSpan[]} spans
 * @returns {Track}
 */
function unpackTrack(name, spans) {
  const bars = spans.map(([flow, flows, start, end, lost, state, host = name]) => ({ flow, flows, start, end, lost, state, host }))
    .sort((a, b) => a.start - b.start);
  const lanes = assignLanes(bars);
  return { name, bars: bars.map((bar, i) => ({ ...bar, lane: lanes[i] })), lanes: Math.max(0, ...lanes) + 1 };
}

/** @param {Bar} bar */
export function barName({ flow, flows }) {
  return flows > 1 ? `flow ${flow} and ${flows - 1} more` : `flow ${flow}`;
}
