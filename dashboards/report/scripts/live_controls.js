import { hasToken, request } from './api.js';
import { element } from './dom.js';
import { actor, appendCommand, complain, onSubmit } from './live_action.js';
import { carriesTraffic, startClock } from './live_clock.js';
import { EntryForm } from './live_entry.js';
import { startFaultForms, startFaultList } from './live_faults.js';
import { startSettings } from './live_settings.js';

/**
 * @typedef {import('./lab.js').Act} Act
 * @typedef {import('./lab.js').LabForm} LabForm
 * @typedef {import('./lab.js').LabState} LabState
 */

/**
 * @param {LabForm} lab
 * @param {Act} act
 */
function startTraffic(lab, act) {
  const form = element('#traffic form');
  // A permutation suits any fabric.
  const entry = new EntryForm(form, lab.traffic, 'permutation');
  onSubmit(form, () => act(form, '/api/traffic', entry.submit(), (line) => entry.place(line)));
  element('#idle button').onclick = () => entry.leader.control.focus();
}

/**
 * Starts the forms that need to know the lab.
 * @param {Act} act
 * @returns {() => Promise<void>} asks for the lab again, whose settings a restart may have changed
 */
function startForms(act) {
  /** @type {((values: LabForm['values']) => void) | null} */
  let showSettings = null;
  return async () => {
    /** @type {LabForm} */
    const lab = await request('/api/form');
    element('#lab-file pre').textContent = lab.file;
    if (!showSettings) {
      startTraffic(lab, act);
      startFaultForms(lab, act);
      showSettings = startSettings(lab, act);
      appendCommand(element('#save'), lab.save);
    }
    showSettings(lab.values);
  };
}

/**
 * Starts all that changes the lab.
 * @param {(state: LabState) => void} onChange hears of each change that is made here
 * @returns {(state: LabState) => void}
 */
export function startControls(onChange) {
  const allowed = hasToken();
  element('#read-only').hidden = allowed;
  document.querySelectorAll('fieldset').forEach((controls) => controls.disabled = !allowed);
  document.querySelectorAll('form').forEach((form) => onSubmit(form, () => {}));
  const act = actor(onChange);
  const [showClock, showFaults, loadForms] = [startClock(act), startFaultList(act), startForms(act)];
  let loadedAt = -1;
  return (state) => {
    showClock(state);
    showFaults(state);
    element('#idle').hidden = !allowed || state.busy || Boolean(state.failure) || carriesTraffic(state);
    if (state.restarts !== loadedAt) {
      loadedAt = state.restarts;
      loadForms().catch((error) => {
        loadedAt = -1;
        complain(element('#traffic form'), error.message);
      });
    }
  };
}
