import { drawingOf } from './drawing.js';
import { flowOpener } from './flows.js';
import { jobOpener } from './jobs.js';
import { splitBars } from './splits.js';

/** @typedef {import('./data.js').Charts} Charts */

/**
 * Draws where each group's time went.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws it again
 */
export function startWhy({ schemes, why }, shown) {
  const draw = () => why && (why.groups || []).forEach(({ name, title, splits }, i) => {
    const figure = /** @type {HTMLElement} */ (document.querySelectorAll('.why figure')[i]);
    drawingOf(figure).show(splitBars(title, splits.filter(({ run }) => shown[run]), { schemes, states: why.states },
      ({ run, id, isJob }) => isJob ? jobOpener(run, name, id) : flowOpener(run, id)));
  });
  draw();
  return draw;
}
