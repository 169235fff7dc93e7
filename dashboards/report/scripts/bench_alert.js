import { element } from './dom.js';

/**
 * Shows what went wrong across the top of the page, until it is dismissed or the next edit is made.
 * @param {unknown} error null takes it away
 */
export function alertOf(error) {
  const alert = element('#alert');
  element('p', alert).textContent = error instanceof Error ? error.message : '';
  element('button', alert).onclick = () => alertOf(null);
  alert.hidden = !error;
}
