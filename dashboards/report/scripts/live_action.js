// Sends what a form asks for, and shows what came of it.

import { post } from './api.js';
import { append, copy, element } from './dom.js';

/**
 * @typedef {import('./lab.js').Act} Act
 * @typedef {import('./lab.js').LabState} LabState
 * @typedef {import('./lab.js').Outcome} Outcome
 */

/**
 * Adds a line for the shell, with a button that copies it.
 * @param {HTMLElement} parent
 * @param {string} command
 */
export function appendCommand(parent, command) {
  const line = append(parent, 'div', '', 'command');
  const code = append(line, 'code', command);
  const button = append(line, 'button', 'Copy');
  button.setAttribute('aria-label', `Copy ${command}`);
  button.onblur = () => button.textContent = 'Copy';
  button.onclick = () => copy(code, button);
}

/**
 * @param {HTMLElement} form
 * @param {() => void} submit
 */
export function onSubmit(form, submit) {
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}

/**
 * @param {HTMLElement} form
 * @param {string} message
 */
export function complain(form, message) {
  element(':scope > .error', form).textContent = message;
}

/**
 * What was done has one place beneath all the controls, so that none of them moves under the pointer.
 * @param {Outcome} outcome
 */
function showOutcome({ text, command, warnings = [] }) {
  const card = element('#outcome');
  card.textContent = '';
  append(card, 'p', text);
  appendCommand(card, command);
  warnings.forEach((warning) => append(card, 'p', `Warning: ${warning}`, 'note'));
  appendCommand(element('#commands'), command);
}

/**
 * @param {(state: LabState) => void} onChange
 * @returns {Act}
 */
export function actor(onChange) {
  /** @type {Set<string>} A second click must not ask twice, and a disabled button would lose the focus. */
  const asked = new Set();
  return async (form, path, body, place = () => false) => {
    const request = path + JSON.stringify(body);
    if (asked.has(request)) {
      return;
    }
    asked.add(request);
    form.setAttribute('aria-busy', 'true');
    complain(form, '');
    try {
      const outcome = await post(path, body);
      showOutcome(outcome);
      onChange(outcome.state);
    } catch (error) {
      element('#outcome').textContent = '';
      complain(form, /** @type {Error} */ (error).message.split('\n').filter((line) => !place(line)).join('\n'));
    } finally {
      asked.delete(request);
      form.removeAttribute('aria-busy');
    }
  };
}
