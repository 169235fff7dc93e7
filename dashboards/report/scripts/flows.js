import { element, schemeName, textSpan } from './dom.js';
import { showFlow } from './flow.js';
import { List } from './list.js';
import { lostTime, totalTime } from './splits.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Flow} Flow
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').State} State
 */

const listed = {
  /** @type {Map<string, Flow>} by run and ID */
  flows: new Map(),
  /** @type {(flow: Flow) => void} */
  choose() {},
};

/**
 * Returns what goes to a flow, if the page has it.
 * @param {number} run
 * @param {number} id
 */
export function flowOpener(run, id) {
  const flow = listed.flows.get(`${run} ${id}`);
  return flow && (() => {
    listed.choose(flow);
    element('#flow').focus();
  });
}

/**
 * Lists the slowest flows, above the one that is chosen.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws them again
 */
export function startFlows(data, shown) {
  const { schemes, why } = data;
  if (!why || !why.flows || !document.querySelector('#flows')) {
    return () => {};
  }
  const { flows, states } = why;
  const groups = [...new Set(flows.map(({ group }) => group))];
  const filter = /** @type {HTMLSelectElement} */ (element('#flow-group'));
  filter.replaceChildren(...['All', ...groups].map((name) => new Option(name)));
  /** @type {List<Flow>} */
  const list = new List(element('#flow-list'), 'The slowest flows', 'No flow of the schemes shown.', (flow) => {
    listed.choose(flow);
    element('#flow').scrollIntoView({ block: 'nearest' });
  });
  list.order = { title: 'Time', upward: false };

  /** @param {Flow | undefined} flow */
  function choose(flow) {
    list.chosen = flow;
    list.draw();
    element('#flow').hidden = !flow;
    if (flow) {
      showFlow(flow, flows.filter((other) => shown[other.run] && isSameFlow(other, flow)), { ...data, states });
    }
  }

  function draw() {
    const wanted = (/** @type {Flow} */ { run, group }) =>
      shown[run] && (filter.selectedIndex < 1 || group === groups[filter.selectedIndex - 1]);
    list.fill(flowColumns(schemes, states), flows.filter(wanted));
    choose(list.chosen && wanted(list.chosen) ? list.chosen : list.sorted()[0]);
  }

  listed.flows = new Map(flows.map((flow) => [`${flow.run} ${flow.id}`, flow]));
  listed.choose = choose;
  filter.onchange = () => {
    list.page = 0;
    draw();
  };
  draw();
  return draw;
}

/**
 * Folders that are compared may give one number to different flows.
 * @param {Flow} a
 * @param {Flow} b
 */
function isSameFlow(a, b) {
  return a.id === b.id && a.group === b.group && a.src === b.src && a.dst === b.dst && a.bytes === b.bytes;
}

/**
 * A flow that did not complete sorts as the slowest.
 * @param {Scheme[]} schemes
 * @param {State[]} states
 * @returns {import('./types.js').Column<Flow>[]}
 */
function flowColumns(schemes, states) {
  const text = (/** @type {string} */ title, /** @type {(flow: Flow) => string} */ value) => ({ title, isText: true, value, show: value });
  const figure = (/** @type {string} */ title, /** @type {string} */ unit, /** @type {(flow: Flow) => number} */ value) => ({
    title,
    unit,
    value: (/** @type {Flow} */ flow) => flow.times ? value(flow) : Infinity,
    show: (/** @type {Flow} */ flow) => flow.times ? formatQuantity(value(flow), unit, unit === '×' ? 3 : 4) : '–',
  });
  const time = figure('Time', 'ns', totalTime);
  return [
    { title: 'Flow', isText: true, value: ({ id }) => id, show: ({ id }) => String(id) },
    { ...text('Scheme', ({ run }) => schemes[run].name), show: ({ run }) => schemeName(schemes[run]) },
    text('Group', ({ group }) => group),
    text('Hosts', ({ src, dst }) => `${src} → ${dst}`),
    { title: 'Size', unit: 'B', value: ({ bytes }) => bytes, show: ({ bytes }) => formatQuantity(bytes, 'B') },
    { ...time, show: (flow) => flow.times ? time.show(flow) : textSpan(flow.status, 'bad') },
    figure('Slowdown', '×', (flow) => totalTime(flow) / (totalTime(flow) - lostTime(flow, states) || 1)),
    figure('Lost', 'ns', (flow) => lostTime(flow, states)),
    text('Cause', ({ kind = '' }) => kind),
    text('Bottleneck', ({ bottleneck = '' }) => bottleneck),
  ];
}
