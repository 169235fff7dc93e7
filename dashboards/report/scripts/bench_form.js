import { append, arrange } from './dom.js';
import { fieldRow } from './fields.js';

/**
 * @typedef {import('./bench.js').Edit} Edit
 * @typedef {import('./bench_lab.js').LabValues} LabValues
 */

/** A longer list is changed in the YAML. */
const mostEntries = 40;

/** Makes a form's parts from the lab's keys. It keeps each part from one drawing to the next, and so the focus and what is open. */
export class Form {
  /**
   * @param {LabValues} lab
   * @param {(edits: Edit[]) => void} edit
   */
  constructor(lab, edit) {
    this.lab = lab;
    this.edit = edit;
    /** @type {Map<string, any>} */
    this.parts = new Map();
    /** The key that the user last set in a field. */
    this.lastPath = '';
  }

  /** Forgets what was open, for another lab. */
  reset() {
    this.parts.clear();
    this.lastPath = '';
  }

  /**
   * @template Part
   * @param {string} key
   * @param {() => Part} make
   * @returns {Part}
   */
  part(key, make) {
    if (!this.parts.has(key)) {
      this.parts.set(key, make());
    }
    return this.parts.get(key);
  }

  /**
   * @param {string} path
   * @param {string} text as the user typed it
   */
  set(path, text) {
    const isList = text.startsWith('[') && !/(name|description)$/.test(path);
    this.lastPath = path;
    this.edit(this.lab.edits(path, text === '' || isList ? text : JSON.stringify(text)));
  }

  /**
   * @param {string} path
   * @param {{label?: string, choices?: string[], list?: string, onChange?: (text: string) => void}} [options] list is a datalist's id
   */
  field(path, options = {}) {
    const field = { path, type: /** @type {'text'} */ ('text'), ...this.lab.field(path) };
    const { label = path.replace(/.*\./, ''), choices = field.choices, list } = options;
    const part = this.part(`field ${path} ${label}`, () => fieldRow({ ...field, choices }, { label }));
    const { control } = part;
    control.name = path;
    if (list) {
      control.setAttribute('list', list);
    }
    // What is being typed outlasts the reply to an earlier edit.
    control.oninput = () => control.dataset.typing = 'true';
    control.onblur = () => delete control.dataset.typing;
    control.onchange = () => {
      delete control.dataset.typing;
      (options.onChange || ((text) => this.set(path, text)))(control.value.trim());
    };
    if (!control.dataset.typing) {
      part.show(this.lab.text(path), this.lab.usual(path));
    }
    part.complain(this.lab.problems(path).join('\n'));
    return part.row;
  }

  /**
   * A part that folds away. It unfolds by itself when it gets a problem.
   * @param {string} key
   * @param {{title: string, open: boolean, look?: string, remove?: () => void}} options
   * @param {HTMLElement[]} children
   */
  group(key, { title, open, look = '', remove }, children) {
    const { details, summary, button } = this.part(`group ${key}`, () => {
      const made = Object.assign(document.createElement('details'), { open, className: look });
      return { details: made, summary: append(made, 'summary'), button: append(made, 'button', '✕', 'remove') };
    });
    summary.textContent = summary.title = title;
    button.onclick = remove || null;
    button.setAttribute('aria-label', `Remove ${title}`);
    arrange(details, [summary, ...remove ? [button] : [], ...children]);
    const faulty = details.querySelector('[aria-invalid="true"], .message:not(:empty)') !== null;
    details.open = details.open || faulty && !details.classList.contains('faulty');
    details.classList.toggle('faulty', faulty);
    return details;
  }

  /**
   * The problems of a section, a list or an entry as a whole.
   * @param {string} path
   */
  message(path) {
    const isOneWord = typeof this.lab.value(path) === 'string' && this.lab.shortKey(path);
    return this.text(`message ${path}`, isOneWord ? '' : this.lab.problems(path).join('\n'), 'message');
  }

  /**
   * @param {string} key
   * @param {string} text
   * @param {string} [className]
   */
  text(key, text, className = 'note') {
    return Object.assign(this.part(key, () => document.createElement('p')), { textContent: text, className });
  }

  /**
   * @param {string} name
   * @param {string} text
   * @param {() => void} onclick
   */
  button(name, text, onclick) {
    const button = this.part(`button ${name}`, () => document.createElement('button'));
    return Object.assign(button, { type: 'button', className: 'action', name, textContent: text, onclick });
  }

  /**
   * Any key, as its type in the schema has it.
   * @param {string} path
   * @returns {HTMLElement}
   */
  key(path) {
    const { type = 'text' } = this.lab.field(path) || {};
    if (type !== 'section' && type !== 'list') {
      return this.field(path);
    }
    const content = type === 'list' ? this.list(path) : this.section(path);
    // The form does not indent, and the sites' link and uplink would pass for the fabric's own.
    const title = path.replace(/^.*?((sites\.)?[^.]*)$/, '$1');
    return this.group(path, { title, open: Boolean(this.lab.value(path)) }, content);
  }

  /**
   * @param {string} path
   * @param {string[]} [keys]
   */
  section(path, keys = this.lab.keysIn(path)) {
    return [this.message(path), ...keys.map((key) => this.key(`${path}.${key}`))];
  }

  /**
   * The keys that few labs need.
   * @param {string} path
   * @param {string[]} keys
   * @param {string} [title]
   */
  more(path, keys, title = 'More keys') {
    const open = keys.some((key) => key !== 'name' && this.lab.value(`${path}.${key}`));
    return this.group(`more ${path}`, { title, open, look: 'more' }, keys.map((key) => this.key(`${path}.${key}`)));
  }

  /**
   * A card for each entry of a list.
   * @param {string} path
   * @param {(entry: string, index: number) => {title: string, content: HTMLElement[]}} describe
   */
  cards(path, describe) {
    const count = this.lab.entries(path).length;
    const cards = Array.from({ length: Math.min(count, mostEntries) }, (_, index) => {
      const entry = `${path}.${index}`;
      const { title, content } = describe(entry, index);
      // A lab without schemes has the default ones.
      const remove = path === 'schemes' && count === 1 ? undefined : () => this.edit(this.lab.edits(entry, ''));
      return this.group(entry, { title, open: count <= 4 || index === count - 1, look: 'entry', remove }, content);
    });
    const rest = count > mostEntries ? [this.text(`rest ${path}`, `The other ${count - mostEntries} are in the YAML.`)] : [];
    return [this.message(path), ...cards, ...rest];
  }

  /**
   * @param {string} path
   * @param {object | string} entry
   */
  add(path, entry) {
    this.edit(this.lab.edits(`${path}.+`, JSON.stringify(entry)));
  }

  /**
   * @param {string} path
   * @returns {HTMLElement[]}
   */
  list(path) {
    const cards = this.cards(path, (entry, index) => ({
      title: this.lab.text(`${entry}.${this.lab.shortKey(entry)}`) || `Entry ${index}`,
      content: this.section(entry),
    }));
    return [...cards, this.button(`add ${path}`, 'Add an entry', () => this.add(path, {}))];
  }
}
