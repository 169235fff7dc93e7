import { currentRoute, entriesOf, linkTo } from './bench_route.js';
import { append, arrange, element } from './dom.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./bench.js').Entry} Entry
 * @typedef {import('./bench.js').EntryName} EntryName
 * @typedef {import('./bench.js').Kind} Kind
 * @typedef {import('./bench.js').Listing} Listing
 */

const mostJobTimes = 3;

/** The list of runs and sweeps, and the one or two runs that are pinned. */
export class History {
  /**
   * @param {(entry: EntryName) => void} onRemove
   * @param {() => void} onReturn the user has clicked the entry that is shown
   */
  constructor(onRemove, onReturn) {
    this.onRemove = onRemove;
    this.onReturn = onReturn;
    /** @type {Listing} */
    this.listing = { jobs: [], runs: [], sweeps: [] };
    /** @type {string[]} in the order of their pinning */
    this.pins = JSON.parse(sessionStorage.getItem('pins') || '[]');
    /** @type {Map<string, HTMLElement>} */
    this.rows = new Map();
  }

  /**
   * The view of a new run: against the pinned one, if only one is.
   * @param {string} id
   */
  linkToRun(id) {
    return this.pins.length === 1 && this.pins[0] !== id ? linkTo('compare', this.pins[0], id) : linkTo('run', id);
  }

  /** @param {string[]} pins */
  pin(pins) {
    this.pins = pins;
    sessionStorage.setItem('pins', JSON.stringify(pins));
    this.draw();
  }

  /** @param {string} id */
  togglePin(id) {
    // A third pin takes the place of the second, so that one run can be held against several.
    this.pin(this.pins.includes(id) ? this.pins.filter((pin) => pin !== id) : [...this.pins.slice(0, 1), id]);
    if (this.pins.length === 2) {
      const olderFirst = this.listing.runs.map((run) => run.id).filter((other) => this.pins.includes(other)).reverse();
      location.hash = linkTo('compare', ...olderFirst);
    }
  }

  /** @param {Listing} [listing] */
  draw(listing = this.listing) {
    this.listing = listing;
    this.pins = this.pins.filter((pin) => listing.runs.some(({ id }) => id === pin));
    const shown = entriesOf(currentRoute());
    const all = /** @type {Kind[]} */ (['runs', 'sweeps']).flatMap((kind) => listing[kind].map((entry) => ({ kind, entry })));
    all.sort((a, b) => Date.parse(b.entry.made) - Date.parse(a.entry.made));
    arrange(element('#history ol'), all.map(({ kind, entry }) => {
      const key = `${kind}/${entry.id}/${entry.made}`;
      const row = this.rows.get(key) || this.makeRow(kind, entry);
      this.rows.set(key, row);
      const isShown = shown.some((name) => name.kind === kind && name.id === entry.id);
      row.classList.toggle('shown', isShown);
      element('a', row).setAttribute('aria-current', String(isShown));
      Object.assign(element('input', row), { checked: kind === 'runs' && this.pins.includes(entry.id) });
      return row;
    }));
    element('#pin-hint').textContent = [
      'Tick two runs to compare them.', `Each new run is compared with run ${this.pins[0]}.`, '',
    ][this.pins.length];
  }

  /** Scrolls the list alone, and not the page, to the entry that is shown. */
  reveal() {
    const [list, row] = [element('#history ol'), document.querySelector('#history .shown')];
    if (row) {
      const [outer, inner] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
      list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
    }
  }

  /**
   * @param {Kind} kind
   * @param {Entry} entry
   */
  makeRow(kind, { id, line, made, lab, base, jobs = [], shortfall, approximate }) {
    const row = document.createElement('li');
    const name = `${kind === 'runs' ? 'run' : 'sweep'} ${id}`;
    row.dataset.entry = `${kind}/${id}`;
    const pin = Object.assign(append(row, 'input'), { type: 'checkbox', disabled: kind !== 'runs', onchange: () => this.togglePin(id) });
    pin.setAttribute('aria-label', pin.title = `Pin ${name}`);

    const link = Object.assign(append(row, 'a'), { href: linkTo(kind === 'runs' ? 'run' : 'sweep', id) });
    link.onclick = () => {
      if (link.hash === location.hash) {
        this.onReturn();
      }
    };
    link.title = [`${lab}, ${new Date(made).toLocaleString()}`, shortfall].filter(Boolean).join('\n');
    const heading = append(link, 'span');
    append(heading, 'b', kind === 'runs' ? id : `Sweep ${id}`);
    heading.append(line);
    const figures = append(link, 'span', '', 'note');
    for (const { scheme, ns } of jobs.slice(0, mostJobTimes)) {
      append(figures, 'span', `${scheme} ${ns === null ? 'no job time' : formatQuantity(ns, 'ns', 3)}`).title = 'Job time';
      figures.append(' ');
    }
    if (jobs.length > mostJobTimes) {
      append(figures, 'span', `and ${jobs.length - mostJobTimes} more`);
    }
    if (kind === 'sweeps') {
      figures.textContent = base ? `on run ${base}` : `on ${lab}`;
    }
    if (approximate) {
      append(figures, 'span', 'approximate: fast-forwarded');
    }
    if (shortfall) {
      append(link, 'span', shortfall, 'note shortfall');
    }

    const remove = append(row, 'button', '✕');
    remove.setAttribute('aria-label', remove.title = `Delete ${name}`);
    remove.onclick = () => confirm(`Delete ${name} and its folder?`) && this.onRemove({ kind, id });
    return row;
  }
}
