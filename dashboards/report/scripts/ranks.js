// Draws a job's timeline: a row for its critical path, and one for each rank.

import { linearTicks } from './axis.js';
import { themeColour } from './dom.js';
import { drawLegend, fitted, setLettering, widest } from './lettering.js';
import { strokeLine } from './pen.js';
import { formatNumber, suitableUnit } from './units.js';

/**
 * @typedef {import('./data.js').State} State
 * @typedef {import('./types.js').Bar} Bar
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {import('./types.js').Span} Span
 * @typedef {import('./types.js').Track} Track
 * @typedef {{left: number, width: number}} Extent
 */

const [axisHeight, rowGap, screenHeight] = [20, 3, 600];

/**
 * @param {Pen} pen
 * @param {number} width
 * @param {{path: Track, ranks: Track[], states: State[], view: Span}} timeline
 */
export function drawTracks(pen, width, { path, ranks, states, view }) {
  const tracks = path.bars.length ? [path, ...ranks] : ranks;
  setLettering(pen, 'ink', 'right', 11);
  const left = Math.min(widest(pen, [path.name, ...tracks.map(({ name }) => name)]), 0.25 * width) + 8;
  const axis = { left, width: width - left - 2 };
  const xOf = (/** @type {number} */ at) => left + axis.width * Math.min(Math.max((at - view.min) / (view.max - view.min), 0), 1);
  const inView = (/** @type {Bar} */ { start, end }) => end >= view.min && start <= view.max;

  const [perLane, least] = ranks.length > 16 ? [4, 11] : [8, 18];
  // Rows of many lanes share about one screen.
  const most = Math.min(Math.max(screenHeight / tracks.length, 24), 64);
  let bottom = axisHeight;
  const bands = tracks.map((track) => {
    const band = { y: bottom, height: Math.min(Math.max(perLane * track.lanes, least), most) };
    bottom += band.height + (track === path ? 3 : 1) * rowGap;
    return band;
  });
  pen.fillStyle = themeColour('page');
  bands.filter((_, i) => i % 2).forEach(({ y, height }) => pen.fillRect(0, y - rowGap / 2, width, height + rowGap));
  drawTimeAxis(pen, axis, view, bottom);

  const colours = states.map(({ key }) => themeColour(`state-${key}`));
  const pale = themeColour('state-compute');
  const seen = new Set([0]);
  const rows = tracks.map(({ name, bars, lanes }, i) => {
    const { y, height } = bands[i];
    setLettering(pen, 'ink', 'right', 11);
    pen.fillText(fitted(pen, name, left - 8), left - 8, y + height / 2);
    return bars.filter(inView).map((bar) => {
      const [x, right, lane] = [xOf(bar.start), xOf(bar.end), height / lanes];
      // Bars that touch stay apart, where they have a pixel to spare.
      const box = { x, y: y + bar.lane * lane, width: Math.max(right - x - Number(right - x > 3), 0.5), height: lane - Number(lane > 3) };
      const lost = box.width * Math.min(bar.lost / (bar.end - bar.start) || 0, 1);
      pen.fillStyle = bar.flows > 1 ? pale : colours[0];
      pen.fillRect(x, box.y, box.width, box.height);
      if (lost > 0.05) {
        seen.add(bar.state);
        pen.fillStyle = colours[bar.state];
        pen.fillRect(x + box.width - lost, box.y, lost, box.height);
      }
      return { bar, box };
    });
  });

  markPath(pen, path.bars.filter(inView).map((step) => {
    const row = tracks.findIndex((track) => track !== path && track.name === step.host);
    const same = row < 0 ? undefined : rows[row].find(({ bar }) => bar.flow === step.flow);
    return row < 0 ? null : { ...same ? same.box : bands[row], x: xOf(step.start), width: xOf(step.end) - xOf(step.start) };
  }));
  const joins = rows.flat().some(({ bar }) => bar.flows > 1);
  const legend = [
    ...states.filter((_, i) => seen.has(i)).map(({ key, label }) => ({ label, colour: `state-${key}` })),
    ...joins ? [{ label: 'several flows, with the waits between them', colour: 'state-compute' }] : [],
    ...path.bars.length ? [{ label: 'on the critical path', colour: 'ink', outlined: true }] : [],
  ];
  return { axis, rows, height: drawLegend(pen, legend, { x: left, y: bottom + 2 }, width) };
}

/**
 * Outlines the flows of the critical path, and joins each to the next.
 * @param {Pen} pen
 * @param {(Box | null)[]} boxes null for one whose host has no row
 */
function markPath(pen, boxes) {
  const ink = themeColour('ink');
  boxes.forEach((box, i) => {
    const before = boxes[i - 1];
    if (box && before) {
      strokeLine(pen, [{ x: before.x + before.width, y: before.y + before.height / 2 }, { x: box.x, y: box.y + box.height / 2 }], ink, 0.6);
    }
    if (box) {
      pen.beginPath();
      pen.rect(box.x, box.y - 0.5, box.width, box.height + 1);
      Object.assign(pen, { strokeStyle: ink, lineWidth: 1.5 });
      pen.stroke();
    }
  });
}

/**
 * @param {Pen} pen
 * @param {Extent} axis
 * @param {Span} view
 * @param {number} bottom
 */
function drawTimeAxis(pen, { left, width }, { min, max }, bottom) {
  const unit = suitableUnit('ns', max);
  setLettering(pen, 'muted', 'right', 11);
  pen.fillText(`Time (${unit.name})`, left - 12, 8);
  for (const at of linearTicks({ min, max }, Math.max(width / 90, 2))) {
    const [x, label] = [left + width * (at - min) / (max - min), formatNumber(at / unit.size, 9)];
    const half = pen.measureText(label).width / 2;
    strokeLine(pen, [{ x, y: axisHeight - 4 }, { x, y: bottom }], themeColour('rule'), 0.75);
    setLettering(pen, 'muted', 'center', 11);
    pen.fillText(label, Math.min(Math.max(x, left + half - 4), left + width - half), 8);
  }
}
