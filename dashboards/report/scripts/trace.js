// The page's timelines in Chrome's JSON trace format, which Perfetto opens.

import { saveFile } from './export.js';
import { assignLanes } from './lanes.js';
import { totalTime } from './splits.js';
import { barName, jobTracks } from './tracks.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Job} Job
 * @typedef {import('./data.js').State} State
 * @typedef {import('./data.js').Timeline} Timeline
 * @typedef {import('./data.js').Why} Why
 * @typedef {{name: string, start: number, end: number, args: object}} Slice times are in nanoseconds
 */

/** The format's times are in microseconds. */
const nsPerTick = 1000;

/** The events of a trace. A process is a heading, and a thread a track beneath it. */
class Trace {
  constructor() {
    /** @type {object[]} */
    this.events = [];
    /** Perfetto wants a thread's number to be unique across processes, and takes a process's for its main thread. */
    this.lastID = 0;
  }

  /** @param {string} name */
  addProcess(name) {
    const pid = ++this.lastID;
    this.events.push({ ph: 'M', name: 'process_name', pid, args: { name } });
    return pid;
  }

  /**
   * Slices of a thread must not overlap, so a track becomes as many threads as it needs.
   * @param {number} pid
   * @param {string} name
   * @param {Slice[]} given
   */
  addTrack(pid, name, given) {
    const slices = given.map((slice) => ({ ...slice, start: Math.round(slice.start), end: Math.round(Math.max(slice.end, slice.start)) }))
      .sort((a, b) => a.start - b.start);
    /** @type {Slice[][]} */
    const lanes = [];
    assignLanes(slices).forEach((lane, i) => (lanes[lane] = lanes[lane] || []).push(slices[i]));
    lanes.forEach((lane, nth) => {
      const tid = ++this.lastID;
      this.events.push({ ph: 'M', name: 'thread_name', pid, tid, args: { name: nth ? `${name} (${nth + 1})` : name } });
      this.events.push({ ph: 'M', name: 'thread_sort_index', pid, tid, args: { sort_index: tid } });
      lane.forEach(({ name: label, start, end, args }, i) => {
        // Perfetto may cut a start short by a nanosecond as it converts it, which would then overlap a slice that ends there.
        const length = Math.max(end - start - Number(i + 1 < lane.length && lane[i + 1].start === end), 0);
        this.events.push({ ph: 'X', name: label, pid, tid, ts: start / nsPerTick, dur: length / nsPerTick, args });
      });
    });
  }

  /**
   * A counter's value holds from its time on, and a curve's up to its time.
   * @param {number} pid
   * @param {Timeline} timeline
   * @param {number} run
   */
  addCounter(pid, { title, unit, curves }, run) {
    const { x = [], y = [] } = curves[run];
    (x.length ? [0, ...x] : []).forEach((at, i) =>
      this.events.push({ ph: 'C', name: title, pid, ts: Math.round(at) / nsPerTick, args: { [`(${unit})`]: y[i] || 0 } }));
  }
}

/**
 * @param {Trace} trace
 * @param {string} scheme
 * @param {Job} job
 * @param {State[]} states
 */
function traceJob(trace, scheme, job, states) {
  const pid = trace.addProcess(`${scheme}: job ${job.id} of ${job.group}`);
  const { path, ranks } = jobTracks(job);
  const critical = new Set(path.bars.map(({ flow }) => flow));
  for (const { name, bars } of [path, ...ranks]) {
    trace.addTrack(pid, name, bars.map((bar) => ({
      name: barName(bar),
      start: bar.start,
      end: bar.end,
      args: { host: bar.host, lost_ns: bar.lost, mostly: states[bar.state].label, critical: critical.has(bar.flow) },
    })));
  }
}

/**
 * @param {Trace} trace
 * @param {number} pid
 * @param {Why} why
 * @param {number} run
 */
function traceFlows(trace, pid, { flows = [], states }, run) {
  const completed = flows.filter((flow) => flow.run === run && flow.times);
  for (const name of new Set(completed.map(({ group }) => group))) {
    trace.addTrack(pid, `slowest of ${name}`, completed.filter(({ group }) => group === name).map((flow) => {
      const { id, src, dst, bytes, start, cause, bottleneck, times = [] } = flow;
      const spent = Object.fromEntries(times.flatMap((time, i) => time > 0 ? [[`${states[i].key}_ns`, time]] : []));
      return { name: `flow ${id}`, start, end: start + totalTime(flow), args: { src, dst, bytes, cause, bottleneck, ...spent } };
    }));
  }
}

/**
 * @param {Charts} data
 * @param {boolean[]} shown
 */
function makeTrace({ schemes, timelines = [], faults = [], why, approximation }, shown) {
  const trace = new Trace();
  if (faults.length) {
    const end = Math.max(0, ...timelines.flatMap(({ curves }) => curves.flatMap(({ x = [] }) => x.slice(-1))));
    trace.addTrack(trace.addProcess('faults'), 'faults', faults.map(({ label, at, until }) =>
      ({ name: label, start: at, end: until === null ? end : until, args: { lasts: until === null } })));
  }
  for (const run of schemes.flatMap((_, i) => shown[i] ? [i] : [])) {
    const pid = trace.addProcess(schemes[run].name);
    const skips = approximation && approximation.skips && approximation.skips[run];
    if (skips) {
      trace.addTrack(pid, 'skipped', skips.map(({ from, until, skipped }) =>
        ({ name: 'skipped', start: from, end: until, args: { skipped_ns: skipped } })));
    }
    timelines.forEach((timeline) => trace.addCounter(pid, timeline, run));
    if (why) {
      traceFlows(trace, pid, why, run);
      (why.jobs || []).filter((job) => job.run === run).forEach((job) => traceJob(trace, schemes[run].name, job, why.states));
    }
  }
  return { traceEvents: trace.events, displayTimeUnit: 'ns', ...(approximation && { otherData: { approximate: true } }) };
}

/**
 * Has the buttons save the trace of the schemes that are shown.
 * @param {Charts} data
 * @param {boolean[]} shown
 */
export function startTrace(data, shown) {
  const save = () => saveFile('trace', 'json', new Blob([JSON.stringify(makeTrace(data, shown))], { type: 'application/json' }));
  document.querySelectorAll('.trace').forEach((button) => {
    /** @type {HTMLElement} */ (button).onclick = save;
  });
  return () => {};
}
