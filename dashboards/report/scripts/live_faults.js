import { append, element } from './dom.js';
import { markTarget, onFabricPick } from './fabric.js';
import { complain, onSubmit } from './live_action.js';
import { EntryForm } from './live_entry.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./lab.js').Act} Act
 * @typedef {import('./lab.js').LabFault} LabFault
 * @typedef {import('./lab.js').LabForm} LabForm
 * @typedef {import('./lab.js').LabState} LabState
 */

/**
 * Breaks the link or node that the user chose, in the fabric or by name, or gives it another kind of fault.
 * @param {LabForm} lab
 * @param {Act} act
 */
export function startFaultForms({ faults, links, nodes }, act) {
  const [form, otherForm] = [element('#break'), element('#other-fault form')];
  const target = /** @type {HTMLInputElement} */ (element('#target'));
  const other = new EntryForm(otherForm, faults, 'loss', { link: links, node: nodes });
  [...links, ...nodes].forEach((name) => element('#targets').append(new Option(name)));
  const name = () => target.value.trim();
  // What is not in the lists, such as random-spine or a link from its other end, is for the lab to judge.
  const isNode = () => nodes.includes(name()) || !links.includes(name()) && /^(random-(?!.*link)\w+|[^-]+)$/.test(name());

  function aim() {
    complain(form, '');
    other.give(isNode() ? 'node' : 'link', name());
  }

  onFabricPick({
    onLink(link) {
      target.value = links[link];
      aim();
    },
    onNode(node) {
      target.value = nodes[node];
      aim();
    },
    onEnter: () => element('button', form).focus(),
  });
  target.oninput = () => {
    markTarget(links.indexOf(name()), nodes.indexOf(name()));
    aim();
  };
  onSubmit(form, () => {
    const key = isNode() ? 'node' : 'link';
    if (name()) {
      act(form, '/api/fault', { words: [`kind=${key}-down`, `${key}=${name()}`] });
    } else {
      complain(form, 'Click a link or a switch in the fabric, or type its name.');
    }
  });
  onSubmit(otherForm, () => act(otherForm, '/api/fault', other.submit(), (line) => other.place(line)));
}

/**
 * @param {LabFault} fault
 * @param {number} now
 */
function describeSpan({ at, until }, now) {
  const time = (/** @type {number} */ ns) => formatQuantity(ns, 'ns', 5);
  return `${at > now ? 'from' : 'since'} ${time(at)}${until === null ? '' : `, until ${time(until)}`}`;
}

/**
 * Lists the faults that are in force or due, each with its Clear.
 * @param {Act} act
 * @returns {(state: LabState) => void}
 */
export function startFaultList(act) {
  const [form, list] = [element('#in-force'), element('#in-force ul')];
  /** @type {Map<number, HTMLElement>} An item stays for as long as its fault, and so keeps the focus. */
  const items = new Map();

  /** @param {LabFault} fault */
  function addItem({ label, number }) {
    const item = append(list, 'li');
    append(append(item, 'div', label), 'span', '', 'note');
    const clear = Object.assign(append(item, 'button', 'Clear'), { type: 'button' });
    clear.setAttribute('aria-label', `Clear ${label}`);
    clear.onclick = () => act(form, '/api/fault/end', { number });
    return item;
  }

  return ({ faults, time }) => {
    const wanted = new Map(faults.map((fault) => [fault.number, fault]));
    for (const [key, item] of [...items].filter(([known]) => !wanted.has(known))) {
      if (item.contains(document.activeElement)) {
        element('#break button').focus();
      }
      item.remove();
      items.delete(key);
    }
    wanted.forEach((fault, key) => {
      const item = items.get(key) || addItem(fault);
      items.set(key, item);
      item.classList.toggle('due', fault.at > time);
      element('.note', item).textContent = describeSpan(fault, time);
    });
  };
}
