// The time of a training step, and its critical path through the pipeline's stages.

import { themeColour } from './dom.js';
import { drawingOf } from './drawing.js';
import { drawLegend, fitted, setLettering, widest } from './lettering.js';
import { strokeLine } from './pen.js';
import { drawPart, splitBars } from './splits.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Chain} Chain
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Leg} Leg
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').State} State
 * @typedef {import('./data.js').StepPaths} StepPaths
 * @typedef {import('./types.js').DrawingSpec} DrawingSpec
 * @typedef {import('./types.js').Pen} Pen
 */

/**
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws them again
 */
export function startSteps({ schemes, steps, why }, shown) {
  const paths = ((why && why.groups) || []).flatMap((group) => group.paths ? [group.paths] : []);
  const figures = (/** @type {string} */ within) => /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(`${within} figure`));
  const draw = () => {
    if (steps) {
      figures('.step').forEach((figure, i) => drawingOf(figure).show(
        splitBars(steps.groups[i].title, steps.groups[i].bars.filter(({ run }) => shown[run]), { schemes, states: steps.parts })));
    }
    figures('.step-paths').forEach((figure, i) =>
      drawingOf(figure).show(pathDrawing({ ...paths[i], chains: paths[i].chains.filter(({ run }) => shown[run]) }, schemes)));
  };
  draw();
  return draw;
}

/** @param {Leg} leg */
function legTime({ parts = [] }) {
  return parts.reduce((sum, { time }) => sum + time, 0);
}

/** @param {Chain} chain */
function chainTime({ start, legs }) {
  return Math.max(0, ...legs.map((leg) => leg.start + legTime(leg) - start));
}

/**
 * Gives when each fault was in force during a step, from its start.
 * @param {Chain} chain
 */
function faultsIn(chain) {
  const [start, end] = [chain.start, chain.start + chainTime(chain)];
  return (chain.faults || []).filter(({ at, until }) => at < end && (until === null || until > start))
    .map(({ at, until }) => ({ from: Math.max(at, start) - start, to: Math.min(until === null ? end : until, end) - start }));
}

/**
 * Each scheme has a row for each stage, and all share the scale of time.
 * @param {StepPaths} paths
 * @param {Scheme[]} schemes
 * @returns {DrawingSpec}
 */
function pathDrawing({ title, parts: states, chains }, schemes) {
  const [swatch, gap] = [8, 10];
  const stages = [...new Set(chains.flatMap(({ legs }) => legs.flatMap((leg) => leg.stages)))].sort((a, b) => a - b);
  const rowHeight = stages.length > 8 ? 12 : 16;
  const height = rowHeight * stages.length;
  const names = chains.map(({ run }) => schemes[run].name);
  const stageNames = stages.length < 2 ? [] : stages.map((stage) => `stage ${stage}`);
  const totals = chains.map((chain) => formatQuantity(chainTime(chain), 'ns'));
  return {
    title,
    resting: 'Time runs to the right. Where operations alternate quickly, those of one sort are drawn together.' +
      (chains.some((chain) => faultsIn(chain).length) ? ' A red band is a fault.' : ''),
    rows: () => [
      ['scheme', 'start_ns', 'place', 'names', 'operations', 'time_ns'],
      ...chains.flatMap(({ legs }, i) => legs.flatMap(({ start, place, names: named = '', parts = [] }) =>
        parts.map(({ label, time }) => [names[i], start, place, named, label, time]))),
    ],
    draw(pen, width) {
      setLettering(pen, 'ink');
      const nameWidth = Math.min(widest(pen, names), 0.25 * width);
      const left = swatch + 5 + nameWidth + 8 + (stageNames.length ? widest(pen, stageNames) + 6 : 0);
      const scale = Math.max(width - left - widest(pen, totals) - 8, 1) / Math.max(1, ...chains.map(chainTime));
      const parts = chains.map((chain, i) => {
        const top = i * (height + gap);
        const right = left + chainTime(chain) * scale;
        pen.fillStyle = themeColour(`colour-${schemes[chain.run].colour}`);
        pen.fillRect(0, top + (rowHeight - swatch) / 2 - 0.5, swatch, swatch);
        setLettering(pen, 'ink');
        pen.fillText(fitted(pen, names[i], nameWidth), swatch + 5, top + rowHeight / 2);
        pen.fillText(totals[i], right + 6, top + rowHeight / 2);
        pen.fillStyle = themeColour('bad-fill');
        faultsIn(chain).forEach(({ from, to }) => pen.fillRect(left + from * scale, top - 4, Math.max((to - from) * scale, 2), height + 8));
        stageNames.forEach((name, row) => {
          const y = top + (row + 0.5) * rowHeight;
          setLettering(pen, 'muted', 'right', 11);
          pen.fillText(name, left - 6, y);
          strokeLine(pen, [{ x: left, y }, { x: right, y }], themeColour('grid'), 1);
        });
        return chain.legs.flatMap((leg) => {
          const [first, last] = leg.stages.map((stage) => stages.indexOf(stage));
          const rows = { y: top + first * rowHeight, height: (last - first + 1) * rowHeight };
          return drawLeg(pen, leg, { ...rows, x: left + (leg.start - chain.start) * scale, scale }, { scheme: names[i], states });
        });
      });
      const seen = new Set(parts.flat().map(({ part }) => part));
      const legend = states.filter((_, i) => seen.has(i)).map(({ key, label }) => ({ label, colour: `state-${key}` }));
      return { parts, height: drawLegend(pen, legend, { x: left, y: chains.length * (height + gap) - gap + 4 }, width) };
    },
  };
}

/**
 * @param {Pen} pen
 * @param {Leg} leg
 * @param {{x: number, y: number, height: number, scale: number}} at
 * @param {{scheme: string, states: State[]}} names
 */
function drawLeg(pen, leg, { x, y, height, scale }, { scheme, states }) {
  let next = x;
  return (leg.parts || []).flatMap(({ part, label, time }) => {
    const box = { x: next, y, width: time * scale, height };
    next += box.width;
    if (box.width < 0.25) {
      return [];
    }
    drawPart(pen, box, states[part]);
    const text = () => `${scheme}, ${leg.place}, from ${formatQuantity(leg.start, 'ns')}: ${label} ${formatQuantity(time, 'ns')}` +
      (leg.names ? ` (${leg.names})` : '');
    return [{ ...box, part, text }];
  });
}
