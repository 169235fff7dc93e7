import { append, copy, element } from './dom.js';
import { formatQuantity, formatRatio } from './units.js';

/** @typedef {import('./cells.js').Cells} Cells */

/**
 * A word as a POSIX shell must be given it.
 * @param {string} word
 */
function forShell(word) {
  return /^[\w./,-]+$/.test(word) ? word : `'${word.replace(/'/g, '\'\\\'\'')}'`;
}

/** The page does not hold its folder's path, so that it can be moved and shared. Where that is unknown, this is ".". */
function campaignFolder() {
  try {
    const path = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, '');
    // A control character could end the command when it is pasted, and a drive's path is not the one that gselab sees.
    return location.protocol === 'file:' && !location.host && /^\/(?![A-Z]:)\P{Cc}+$/u.test(path) ? path : '.';
  } catch {
    return '.';
  }
}

/**
 * The runs of one cell, and the command that repeats and explains the chosen one. At first that is the worst.
 * @param {Cells} cells
 * @param {number} point
 * @param {number} scheme
 */
export function runList(cells, point, scheme) {
  const { sweep: { runs: all, seeds = [], baseline }, measure } = cells;
  const list = /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (element('#run-list')).content.children[0].cloneNode(true));
  const place = cells.labels(point).map((label, k) => `${cells.keys[k]}: ${label}`);
  element('h3', list).textContent = [cells.schemes[scheme].name, ...place].join(' · ');
  element('.summary', list).textContent = cells.at(point, scheme).help;
  if (!all) {
    element('.choice', list).remove();
    return list;
  }
  const runs = all[point][scheme];
  const [values, rivals] = [scheme, baseline].map((column) => (measure.bySeed && measure.bySeed[point][column]) || []);
  const compared = scheme !== baseline && values.length > 0;
  const figure = (/** @type {number | null} */ value) => value === null ? 'no figure' : formatQuantity(value, measure.unit);
  const titles = ['Run', 'Seed', ...(values.length ? [cells.name] : []), ...(compared ? [cells.baseline, 'Ratio'] : []), 'Status'];
  titles.forEach((title) => append(element('thead tr', list), 'th', title).setAttribute('scope', 'col'));

  const beside = /** @type {HTMLInputElement} */ (element('.beside input', list));
  element('.beside', list).hidden = scheme === baseline;
  const command = element('.command code', list);
  const badness = (/** @type {number} */ i) => runs[i].status !== 'ok' ? Infinity : (values[i] || 0) * (measure.higherIsBetter ? -1 : 1);
  let chosen = runs.reduce((worst, _, i) => badness(i) > badness(worst) ? i : worst, 0);
  const showCommand = () => {
    const ids = [scheme, ...(beside.checked ? [baseline] : [])].map((column) => all[point][column][chosen].id);
    command.textContent = ['gselab', 'explain', campaignFolder(), '--run', ids.join(',')].map(forShell).join(' ');
    element('.command button', list).textContent = 'Copy';
  };

  runs.forEach(({ id, status, detail }, i) => {
    const row = append(element('tbody', list), 'tr');
    const label = append(append(row, 'th'), 'label');
    const radio = Object.assign(append(label, 'input'), { type: 'radio', name: 'run', checked: i === chosen });
    append(label, 'code', id);
    const [value, rival] = [values[i], rivals[i]];
    const ratio = value && rival ? formatRatio(value / rival) : '–';
    [seeds[i], ...(values.length ? [figure(value)] : []), ...(compared ? [figure(rival), ratio] : [])]
      .forEach((text) => append(row, 'td', text));
    const outcome = append(row, 'td');
    append(outcome, 'span', status, status === 'ok' ? 'badge passed' : 'badge failed');
    append(outcome, 'span', detail || '', 'note');
    row.onclick = radio.onchange = () => {
      [chosen, radio.checked] = [i, true];
      showCommand();
    };
  });
  beside.onchange = showCommand;
  element('.command button', list).onclick = () => copy(command, element('.command button', list));
  element('.elsewhere', list).hidden = campaignFolder() !== '.';
  showCommand();
  // The chosen run may be far down, and the list has no height until it is in the page.
  requestAnimationFrame(() => {
    const box = element('.scroll', list);
    box.scrollTop = /** @type {HTMLElement} */ (element('tbody', list).children[chosen]).offsetTop - box.clientHeight / 2;
  });
  return list;
}
