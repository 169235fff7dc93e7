// Stacked bars of where a time went.

import { themeColour } from './dom.js';
import { drawLegend, fitted, setLettering, widest } from './lettering.js';
import { fullLength } from './outliers.js';
import { drawBreak, strokeLine } from './pen.js';
import { channels } from './sketch.js';
import { formatNumber, formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').Split} Split
 * @typedef {import('./data.js').State} State
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').DrawingSpec} DrawingSpec
 * @typedef {import('./types.js').Pen} Pen
 */

/** The states that are no loss. */
const needed = ['ideal', 'compute'];

/** @type {Record<string, string>} */
const labelsInStep = { ideal: 'line rate', signalling: 'latency' };

/** @param {Split} split */
export function totalTime({ times = [] }) {
  return times.reduce((sum, time) => sum + time, 0);
}

/**
 * @param {Split} split
 * @param {State[]} states
 */
export function lostTime({ times = [] }, states) {
  return times.reduce((sum, time, i) => needed.includes(states[i].key) ? sum : sum + time, 0);
}

/**
 * Says how long a flow or job took, and what cost it the most.
 * @param {Split} split
 * @param {State[]} states
 */
export function describeSplit(split, states) {
  const [total, lost] = [totalTime(split), lostTime(split, states)].map((time) => formatQuantity(time, 'ns'));
  return split.cause ? `It took ${total}, of which it lost ${lost}. The largest part of that was spent ${split.cause}.` :
    `It took ${total}, and lost next to none of that.`;
}

/**
 * @param {string} title
 * @param {Split[]} splits a bar each
 * @param {{schemes: Scheme[], states: State[]}} names
 * @param {(split: Split) => (() => void) | undefined} [actionFor] what choosing a bar does
 * @returns {DrawingSpec}
 */
export function splitBars(title, splits, { schemes, states: usual }, actionFor = () => undefined) {
  const states = splits.some(({ isStep }) => isStep) ? usual.map(({ key, label }) => ({ key, label: labelsInStep[key] || label })) : usual;
  const [pitch, barHeight, swatch] = [21, 16, 8];
  const names = splits.map(({ run }) => schemes[run].name);
  const totals = splits.map((split) => split.times ? formatQuantity(totalTime(split), 'ns') : 'incomplete');
  const full = fullTime(splits);
  const subject = splits.some(({ isJob }) => isJob) ? 'job' : 'flow';
  const hasIdeal = splits.some(({ ideal }) => ideal);
  const isCut = (/** @type {Split} */ split) => totalTime(split) > full;
  const describe = (/** @type {Split} */ split, /** @type {number} */ state, /** @type {number} */ time) =>
    `${schemes[split.run].name}, ${split.isJob ? 'job' : 'flow'} ${split.id}: ${states[state].label} ${formatQuantity(time, 'ns')}, ` +
    `${formatNumber(100 * time / totalTime(split), 3)}% of its time`;
  return {
    title,
    resting: [
      hasIdeal && splits.some(({ times }) => times) ? 'The upright line is the step on an ideal network.' : '',
      splits.some(isCut) ? 'A broken bar is longer than shown, and its parts keep their shares.' : '',
    ].join(' ').trim(),
    rows: () => [
      ['scheme', subject, ...states.map(({ key }) => `${key}_ns`), hasIdeal ? 'ideal_ns' : 'cause'],
      ...splits.map(({ id, times, ideal, cause = '' }, i) =>
        [names[i], id < 0 ? null : id, ...times || states.map(() => null), ideal || cause]),
    ],
    draw(pen, width) {
      setLettering(pen, 'ink');
      const nameWidth = Math.min(widest(pen, names), 0.35 * width);
      const left = swatch + 5 + nameWidth + 8;
      const room = Math.max(width - left - widest(pen, totals) - 8, 1);
      const seen = new Set();
      const parts = splits.map((split, row) => {
        const middle = (row + 0.5) * pitch;
        const scale = room / Math.max(full, totalTime(split));
        pen.fillStyle = themeColour(`colour-${schemes[split.run].colour}`);
        pen.fillRect(0, middle - swatch / 2 - 0.5, swatch, swatch);
        setLettering(pen, 'ink');
        pen.fillText(fitted(pen, names[row], nameWidth), swatch + 5, middle);
        setLettering(pen, split.times ? 'ink' : 'bad');
        pen.fillText(totals[row], split.times ? left + totalTime(split) * scale + 6 : left, middle);
        let x = left;
        const boxes = (split.times || []).flatMap((time, state) => {
          const box = { x, y: middle - barHeight / 2, width: time * scale, height: barHeight };
          x += box.width;
          if (box.width < 0.25) {
            return [];
          }
          if (box.width >= 1) {
            seen.add(state);
          }
          drawPart(pen, box, states[state]);
          return [{ ...box, text: () => describe(split, state, time), choose: actionFor(split) }];
        });
        if (split.ideal && split.times) {
          const mark = left + split.ideal * scale;
          strokeLine(pen, [{ x: mark, y: middle - pitch / 2 }, { x: mark, y: middle + pitch / 2 }], themeColour('ink'), 1.5);
        }
        if (isCut(split)) {
          drawBreak(pen, { x, y: middle });
        }
        return boxes;
      });
      const legend = states.filter((_, i) => seen.has(i)).map(({ key, label }) => ({ label, colour: `state-${key}` }));
      return { parts, height: drawLegend(pen, legend, { x: left, y: splits.length * pitch + 2 }, width) };
    },
  };
}

/**
 * The time that takes the whole width. An outlier does not set it, but its bar is still the longest.
 * @param {Split[]} splits
 */
function fullTime(splits) {
  const times = splits.map(totalTime).filter((time) => time > 0);
  return times.length ? fullLength(times) : 1;
}

/**
 * A part is named where there is room, so that colour is not all that tells it.
 * @param {Pen} pen
 * @param {Box} box
 * @param {State} state
 */
export function drawPart(pen, { x, y, width, height }, { key, label }) {
  const colour = themeColour(`state-${key}`);
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
  setLettering(pen, 'ink', 'center', 11);
  if (pen.measureText(label).width + 8 < width) {
    const [red, green, blue] = channels(colour);
    pen.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? '#101318' : '#ffffff';
    pen.fillText(label, x + width / 2, y + height / 2 + 0.5);
  }
}
