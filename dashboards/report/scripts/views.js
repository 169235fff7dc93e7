import { startCompletion } from './completion.js';
import { startFabric } from './fabric.js';
import { startFlows } from './flows.js';
import { startJobs } from './jobs.js';
import { startMatrix } from './matrix.js';
import { startPortLists } from './ports.js';
import { startSteps } from './steps.js';
import { startSweep } from './sweep.js';
import { startTheme } from './theme.js';
import { startTimelines } from './timelines.js';
import { startTrace } from './trace.js';
import { startVerdicts } from './verdicts.js';
import { startWhy } from './why.js';

/** @typedef {import('./data.js').Charts} Charts */

/**
 * Draws all of a page's figures.
 * @param {Charts} data
 * @returns {(latest: Charts) => void} draws them from other data
 */
export function startViews(data) {
  const shown = data.schemes.map(() => true);
  document.documentElement.classList.add('live');

  /** @type {(() => void)[]} */
  let views = [];
  const refresh = () => views.forEach((redraw) => redraw());
  const draw = (/** @type {Charts} */ latest) => {
    const ofRun = [startTimelines, startFabric, startCompletion, startPortLists, startSteps, startWhy, startFlows, startJobs, startTrace];
    views = (latest.sweep ? [startSweep] : ofRun).map((start) => start(latest, shown));
  };
  startTheme(refresh);
  draw(data);
  startMatrix(data);
  startVerdicts();
  document.querySelectorAll('.toggle').forEach((toggle, i) => toggle.addEventListener('click', () => {
    shown[i] = !shown[i];
    toggle.setAttribute('aria-pressed', String(shown[i]));
    refresh();
  }));
  return draw;
}
