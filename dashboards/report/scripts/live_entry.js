import { element } from './dom.js';
import { fieldRow } from './fields.js';

/** @typedef {import('./types.js').Field} Field */

/** The form of one entry of traffic or faults. Its first key, the pattern or the kind, decides which others it has. */
export class EntryForm {
  /**
   * @param {HTMLElement} form
   * @param {Field[]} fields
   * @param {string} first the choice that it opens with
   * @param {Record<string, string[]>} [suggestions] by key
   */
  constructor(form, fields, first, suggestions = {}) {
    const leading = /** @type {Field} */ (fields.find((field) => field.variants));
    this.form = form;
    /** Where the keys that are seldom needed are folded away, if the form has many. */
    this.more = form.querySelector('details');
    this.variants = leading.variants || {};
    this.rows = new Map(fields.map((field) => [field.path, fieldRow(field, { suggestions: suggestions[field.path] })]));
    /** @type {Set<string>} the keys whose values are the user's, which outlast a change of the first key */
    this.given = new Set();
    this.rows.forEach(({ control }, key) => {
      control.name = key;
      control.oninput = () => this.give(key, control.value);
    });
    this.leader = this.row(leading.path);
    this.leader.control.querySelectorAll('option[value=""]').forEach((blank) => blank.remove());
    this.leader.control.value = first;
    this.leader.control.onchange = () => this.arrange();
    this.leader.row.classList.add('given');
    element('.keys', form).append(this.leader.row);
    this.arrange();
  }

  /** @param {string} key */
  row(key) {
    return /** @type {ReturnType<typeof fieldRow>} */ (this.rows.get(key));
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  give(key, value) {
    const { control, row, complain } = this.row(key);
    if (control.value !== value) {
      control.value = value;
    }
    this.given.add(key);
    row.classList.toggle('given', value !== '');
    complain('');
  }

  /** Shows the keys that the chosen pattern or kind needs, and beneath them those that it takes. */
  arrange() {
    const { needs = [], takes = [], examples = {} } = this.variants[this.leader.control.value];
    this.rows.forEach((one, key) => {
      one.complain('');
      if (one === this.leader) {
        return;
      }
      one.row.remove();
      if (!this.given.has(key)) {
        one.show(needs.includes(key) && examples[key] || '');
      }
    });
    for (const key of new Set([...needs, ...takes].filter((name) => this.rows.has(name) && this.row(name) !== this.leader))) {
      element(needs.includes(key) || key in examples || !this.more ? '.keys' : '.more div', this.form).append(this.row(key).row);
    }
  }

  /** The entry as the words of a command. It also takes back the errors of the last try. */
  submit() {
    this.rows.forEach(({ complain }) => complain(''));
    const controls = /** @type {HTMLInputElement[]} */ (Array.from(this.form.querySelectorAll('.field [name]')));
    return { words: controls.filter(({ value }) => value.trim()).map(({ name, value }) => `${name}=${value.trim()}`) };
  }

  /**
   * Shows a line of an error at the key that it begins with.
   * @param {string} line
   * @returns {boolean} whether the form has that key
   */
  place(line) {
    const [, key = '', message = ''] = line.match(/^(\w+)(?:=.*?)?: (.*)/) || [];
    const found = this.rows.get(key);
    if (!found || !found.row.isConnected) {
      return false;
    }
    found.complain(message);
    if (this.more && this.more.contains(found.row)) {
      this.more.open = true;
    }
    return true;
  }
}
