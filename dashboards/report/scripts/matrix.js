import { Cells } from './cells.js';
import { append, element } from './dom.js';
import { offerExports } from './export.js';
import { matrixRows, sketchMatrix } from './matrix_paper.js';
import { runList } from './runs.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 */

/** A campaign may have thousands of points, which are drawn only when asked for. */
const pointsAtFirst = 60;

/**
 * Draws a campaign's matrix of points by schemes, in which a cell opens its runs.
 * @param {Charts} data
 */
export function startMatrix({ schemes, sweep }) {
  const measures = sweep && sweep.measures;
  if (!sweep || !measures) {
    return;
  }
  const figure = element('#matrix figure');
  const measureChoice = /** @type {HTMLSelectElement} */ (element('#matrix-measure'));
  const against = /** @type {HTMLSelectElement} */ (element('#against'));
  const more = element('#all-points');
  let count = Math.min(sweep.points.length, pointsAtFirst);

  const draw = () => {
    const measure = measures[measureChoice.selectedIndex];
    element('#against-choice').hidden = !measure.slowdowns || schemes.length === 1;
    const cells = new Cells(sweep, schemes, measure, Boolean(measure.slowdowns) && (against.value === 'faults' || schemes.length === 1));
    element('h2', figure).textContent = cells.title();
    element('figcaption .note', figure).textContent = `${cells.help()}${sweep.runs ? ' Click a cell for its runs.' : ''}`;
    fillTable(element('table', figure), cells, count);
    fillScale(element('.scale', figure), cells);
    more.hidden = count === sweep.points.length;
    more.textContent = `Show all ${sweep.points.length} points`;
    offerExports(figure, {
      title: cells.title(),
      notes: () => [cells.help(), more.hidden ? '' : `These are the first ${count} of ${sweep.points.length} points.`],
      draw: (sketch) => sketchMatrix(sketch, cells, count),
      rows: () => matrixRows(cells),
    });
  };
  measureChoice.onchange = against.onchange = draw;
  more.onclick = () => {
    count = sweep.points.length;
    draw();
  };
  draw();
}

/** @param {number} side */
function triangle(side) {
  return ['▼ ', '', '▲ '][side + 1];
}

/**
 * @param {HTMLElement} table
 * @param {Cells} cells
 * @param {number} count of points
 */
function fillTable(table, cells, count) {
  const { keys, schemes } = cells;
  table.replaceChildren();
  const header = append(append(table, 'thead'), 'tr');
  (keys.length ? keys : ['']).forEach((key) => append(header, 'th', key, 'key-name').setAttribute('scope', 'col'));
  schemes.forEach(({ name, colour }) => {
    const heading = append(header, 'th');
    heading.setAttribute('scope', 'col');
    heading.style.width = `${Math.min((keys.length > 1 ? 80 : 88) / schemes.length, 30)}%`;
    append(heading, 'span', name, `scheme colour-${colour}`);
  });
  const body = append(table, 'tbody');
  if (cells.costed) {
    const row = append(body, 'tr', '', 'fault-cost');
    Object.assign(append(row, 'th', cells.costLabel), { scope: 'row', colSpan: Math.max(keys.length, 1) });
    schemes.forEach((_, scheme) => append(row, 'td', cells.faultCost(scheme)));
  }
  for (let point = 0; point < count; point++) {
    const row = append(body, 'tr');
    (keys.length ? cells.labels(point) : ['The only point']).forEach((label) => append(row, 'th', label).setAttribute('scope', 'row'));
    schemes.forEach((_, scheme) => addCell(row, cells, point, scheme));
  }
}

/**
 * @param {HTMLElement} row
 * @param {Cells} cells
 * @param {number} point
 * @param {number} scheme
 */
function addCell(row, cells, point, scheme) {
  const { lead, side, tint, lines, trouble, help } = cells.at(point, scheme);
  const button = append(append(row, 'td'), 'button', '', 'cell');
  button.title = help;
  button.style.background = `var(--${tint})`;
  append(button, 'span', triangle(side) + lead, tint === 'even' ? 'lead' : 'lead differs');
  lines.forEach((line) => append(button, 'span', line));
  if (trouble) {
    append(button, 'span', trouble, 'badge failed');
  }
  button.setAttribute('aria-expanded', 'false');
  button.onclick = () => {
    const wasOpen = button.getAttribute('aria-expanded') === 'true';
    document.querySelectorAll('#matrix .opened').forEach((opened) => opened.remove());
    document.querySelectorAll('#matrix [aria-expanded="true"]').forEach((other) => other.setAttribute('aria-expanded', 'false'));
    if (!wasOpen) {
      button.setAttribute('aria-expanded', 'true');
      const opened = append(row, 'tr', '', 'opened');
      row.after(opened);
      Object.assign(append(opened, 'td'), { colSpan: row.children.length }).append(runList(cells, point, scheme));
      opened.scrollIntoView({ block: 'nearest' });
    }
  };
}

/**
 * @param {HTMLElement} key
 * @param {Cells} cells
 */
function fillScale(key, cells) {
  key.replaceChildren();
  for (const { name, side, steps } of cells.scale()) {
    const half = append(key, 'span');
    append(half, 'b', `${triangle(cells.tested ? side : 0)}${name} by`);
    for (const { range, tint } of steps) {
      append(half, 'i', range).style.background = `var(--${tint})`;
    }
  }
}
