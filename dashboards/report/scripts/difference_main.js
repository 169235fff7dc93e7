// The page that compares two runs. Each scheme has a line before, which is dashed, and one after.

import { startCompletion } from './completion.js';
import { append, chartData, element } from './dom.js';
import { drawingOf } from './drawing.js';
import { markSample } from './legend.js';
import { splitBars } from './splits.js';
import { startTheme } from './theme.js';
import { startTimelines } from './timelines.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Scheme} Scheme
 */

/**
 * @param {Charts} data
 * @returns {() => void} draws the bars again
 */
function startCauses({ schemes, why }) {
  const figures = document.querySelectorAll('#causes figure');
  const draw = () => why && (why.groups || []).forEach(({ title, splits }, i) => {
    drawingOf(/** @type {HTMLElement} */ (figures[i])).show(splitBars(title, splits, { schemes, states: why.states }));
  });
  draw();
  return draw;
}

const isPressed = (/** @type {Element} */ button) => button.getAttribute('aria-pressed') === 'true';

/**
 * @param {string} name
 * @param {number[]} dash
 */
function addSideToggle(name, dash) {
  const button = append(element('.toolbar'), 'button', name, 'toggle side');
  button.type = 'button';
  button.setAttribute('aria-pressed', 'true');
  button.prepend(markSample({ colour: 'ink', dash, width: dash.length ? 1.25 : 2, marker: [] }));
  return button;
}

/**
 * A line is shown while the buttons of both its scheme and its side are pressed.
 * @param {Scheme[]} lines named as in "roce before"
 * @param {() => void} onChange
 * @returns {boolean[]} by line; it is kept up to date
 */
function startToggles(lines, onChange) {
  const ofSchemes = Array.from(document.querySelectorAll('.toggle'));
  const drawn = element('#overlay').dataset.drawn || '';
  ofSchemes.forEach((button, i) => button.setAttribute('aria-pressed', String(drawn[i] === '1')));
  const [before, after] = [addSideToggle('before', [4, 3]), addSideToggle('after', [])];
  /** @type {boolean[]} */
  const shown = [];
  const update = () => lines.forEach(({ dash, place = 0 }, i) => {
    shown[i] = isPressed(ofSchemes[place]) && isPressed(dash.length ? before : after);
  });
  [...ofSchemes, before, after].forEach((button) => button.addEventListener('click', () => {
    button.setAttribute('aria-pressed', String(!isPressed(button)));
    update();
    onChange();
  }));
  update();
  return shown;
}

function startDifference() {
  const data = chartData(document);
  document.documentElement.classList.add('live');
  // The timelines of flows and jobs, which that button saves, are in each run's own report.
  element('.trace').remove();

  /** @type {(() => void)[]} */
  let views = [];
  const refresh = () => views.forEach((redraw) => redraw());
  startTheme(refresh);
  const shown = startToggles(data.schemes, refresh);
  views = [startCauses(data), startTimelines(data, shown), startCompletion(data, shown)];
}

startDifference();
