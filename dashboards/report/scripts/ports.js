import { schemeName, textSpan } from './dom.js';
import { showPort } from './fabric.js';
import { List } from './list.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {{name: string, values: (number | null)[], highest: number}} Port
 */

/** @type {List<Port>[]} They keep their order and page while a live page's data changes. */
const portTables = [];

/**
 * Lists the ports that were paused the longest, and those with the deepest queues.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} lists them again
 */
export function startPortLists({ schemes, portLists = [] }, shown) {
  const draw = () => document.querySelectorAll('.port-lists figure').forEach((figure, i) => {
    const { title, unit, measure, ports = [], values = [] } = portLists[i];
    const runs = schemes.flatMap((_, run) => shown[run] ? [run] : []);
    const rows = ports.map((name, p) => ({ name, values: values[p], highest: Math.max(...runs.map((run) => values[p][run] || 0)) }));
    const show = (/** @type {number | null} */ value) => value ? formatQuantity(value, unit) : textSpan(value === 0 ? '0' : '–', 'zero');
    portTables[i] = portTables[i] || new List(/** @type {HTMLElement} */ (figure), title, 'None.', ({ name }) => showPort(name, measure));
    portTables[i].fill([
      { title: 'Port', isText: true, value: ({ name }) => name, show: ({ name }) => name },
      ...runs.map((run) => ({
        title: schemes[run].name,
        unit,
        heading: () => schemeName(schemes[run]),
        value: (/** @type {Port} */ port) => port.values[run],
        show: (/** @type {Port} */ port) => show(port.values[run]),
      })),
    ], rows.filter(({ highest }) => highest > 0).sort((a, b) => b.highest - a.highest));
  });
  draw();
  return draw;
}
