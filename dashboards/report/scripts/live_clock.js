import { element } from './dom.js';
import { onSubmit } from './live_action.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./lab.js').Act} Act
 * @typedef {import('./lab.js').LabState} LabState
 */

/**
 * Whether a real-time lab's ports are sending, as they may between episodes.
 * @param {LabState} state
 */
export function carriesTraffic({ loads = [] }) {
  return loads.some(({ load }) => load !== null && load.some(Boolean));
}

/** @param {LabState} state */
function status(state) {
  const { failure, paused, busy } = state;
  if (failure) {
    return ['stopped', 'failed'];
  }
  if (paused) {
    return ['paused', 'paused'];
  }
  return busy || carriesTraffic(state) ? ['running', 'passed'] : ['idle', ''];
}

/**
 * Shows lab time, and pauses, resumes and steps it.
 * @param {Act} act
 * @returns {(state: LabState) => void}
 */
export function startClock(act) {
  const [form, pause, badge] = [element('#lab-clock form'), element('#pause'), element('#lab-status')];
  const length = /** @type {HTMLInputElement} */ (element('#step-length'));
  // Each click is a step, however quickly they come.
  let stepping = Promise.resolve();
  onSubmit(form, () => {
    const by = length.value.trim();
    stepping = stepping.then(() => act(form, '/api/step', { by }));
  });
  return (state) => {
    const [text, look] = status(state);
    if (badge.textContent !== text) {
      [badge.textContent, badge.className] = [text, `badge ${look}`];
    }
    element('#lab-time').textContent = formatQuantity(state.time, 'ns', state.paused ? 9 : 5);
    element('#lab-failure').textContent = state.failure || '';
    form.hidden = Boolean(state.lateness);
    element('#real-time').hidden = !state.lateness;
    element('#lateness').textContent = (state.lateness || []).join('\n');
    pause.textContent = state.paused ? 'Resume lab' : 'Pause lab';
    pause.onclick = () => act(form, state.paused ? '/api/resume' : '/api/pause', {});
  };
}
