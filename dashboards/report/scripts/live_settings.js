import { append, element } from './dom.js';
import { fieldRow } from './fields.js';
import { complain, onSubmit } from './live_action.js';

/**
 * @typedef {import('./lab.js').Act} Act
 * @typedef {import('./lab.js').LabForm} LabForm
 */

/** What the form opens with, as it bears on every scheme. */
const firstSetting = 'switch.buffer';

/**
 * Lists the choices of mechanism, which are in no section, and then the settings by section.
 * @param {HTMLElement} select
 * @param {string[]} paths
 */
function listSettings(select, paths) {
  const sectionOf = (/** @type {string} */ path) => path.includes('.') ? path.split('.')[0] : 'mechanisms';
  select.textContent = '';
  for (const section of new Set(['mechanisms', ...paths.map(sectionOf)])) {
    const group = Object.assign(append(select, 'optgroup'), { label: section });
    group.append(...paths.filter((path) => sectionOf(path) === section).map((path) => new Option(path, path)));
  }
}

/**
 * Changes one setting, of one scheme or of all.
 * @param {LabForm} lab
 * @param {Act} act
 * @returns {(values: LabForm['values']) => void} takes the values that are now in force
 */
export function startSettings({ schemes, settings, values }, act) {
  const form = element('#settings form');
  const scheme = fieldRow({ path: 'scheme', type: 'text', choices: schemes });
  const key = fieldRow({ path: 'setting', type: 'text', choices: [] });
  let value = fieldRow({ path: 'value', type: 'text' });
  element('option', scheme.control).textContent = 'all schemes';
  listSettings(key.control, settings.map(({ path }) => path));
  key.control.value = firstSetting;
  scheme.control.name = 'scheme';
  key.control.name = 'setting';
  element('.keys', form).append(scheme.row, key.row, value.row);

  function showPresent() {
    const chosen = values.filter((_, i) => ['', schemes[i]].includes(scheme.control.value));
    const now = `now ${[...new Set(chosen.map((own) => own[key.control.value] || 'not set'))].join(', ')}`;
    if (value.control instanceof HTMLSelectElement) {
      value.control.options[0].text = now;
    } else {
      value.control.placeholder = now;
    }
  }

  function showValue() {
    const field = settings.find(({ path }) => path === key.control.value) || settings[0];
    const former = value;
    value = fieldRow(field, { label: 'value' });
    value.control.name = 'value';
    former.row.replaceWith(value.row);
    showPresent();
  }

  scheme.control.onchange = showPresent;
  key.control.onchange = showValue;
  showValue();
  onSubmit(form, () => {
    const change = { scheme: scheme.control.value, key: key.control.value, value: value.control.value.trim() };
    if (change.value) {
      act(form, '/api/set', change);
    } else {
      complain(form, `Give ${change.key} a new value.`);
    }
  });
  return (latest) => {
    values = latest;
    showPresent();
  };
}
