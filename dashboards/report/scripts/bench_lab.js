/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').Checked} Checked
 * @typedef {import('./bench.js').CheckedScheme} CheckedScheme
 * @typedef {import('./bench.js').Edit} Edit
 * @typedef {import('./bench.js').Tree} Tree
 * @typedef {import('./types.js').Field} Field
 */

/**
 * @param {Tree} tree
 * @param {string} path
 * @returns {Tree}
 */
function walk(tree, path) {
  return path.split('.').reduce((node, step) => node && typeof node === 'object' ? node[step] : undefined, tree);
}

/** @param {Tree} value */
function asText(value) {
  return Array.isArray(value) ? `[${value.join(', ')}]` : typeof value === 'string' ? value : '';
}

/** The draft's values as the forms read and change them. A path here has the indexes of list entries. */
export class LabValues {
  /** @param {Field[]} fields */
  constructor(fields) {
    this.fields = fields;
    this.byPath = new Map(fields.map((field) => [field.path, field]));
    /** @type {Check} */
    this.check = { text: '', written: null, lab: null };
    /** @type {Tree} the last that could be parsed */
    this.written = {};
    /** @type {Checked | null} the last without problems, which still says what the defaults are */
    this.sound = null;
  }

  /**
   * @param {Check} check
   * @param {boolean} isOtherLab
   */
  update(check, isOtherLab) {
    this.check = check;
    this.written = check.written || (isOtherLab ? {} : this.written);
    this.sound = check.lab || (isOtherLab ? null : this.sound);
  }

  /**
   * A scheme's sections are described by those of the top level.
   * @param {string} path
   */
  field(path) {
    const general = path.replace(/\.\d+(?=\.|$)/g, '');
    return this.byPath.get(general) || this.byPath.get(general.replace(/^schemes\./, ''));
  }

  /**
   * The names of the keys in a section or an entry.
   * @param {string} path
   */
  keysIn(path) {
    const section = this.field(path);
    const prefix = section ? `${section.path}.` : '';
    return this.fields.filter((field) => field.path.startsWith(prefix)).map((field) => field.path.slice(prefix.length))
      .filter((key) => !key.includes('.'));
  }

  /**
   * The key that an entry sets if it is one word, as in "schemes: [gse]".
   * @param {string} path
   */
  shortKey(path) {
    return this.keysIn(path).find((key) => (this.field(`${path}.${key}`) || {}).short);
  }

  /**
   * What the file has at a path. A lab that lists no schemes reads as if it listed the default ones.
   * @param {string} path
   * @returns {Tree}
   */
  value(path) {
    const lab = { ...this.written, schemes: this.written.schemes || this.schemes().map(({ name }) => name) };
    const [, parent = '', key] = /^(?:(.*)\.)?(.*)$/.exec(path) || [];
    const outer = walk(lab, parent);
    return typeof outer === 'string' && key === this.shortKey(parent) ? outer : walk(lab, path);
  }

  /** @param {string} path */
  text(path) {
    return asText(this.value(path));
  }

  /**
   * @param {string} path
   * @returns {Tree[]}
   */
  entries(path) {
    const list = this.value(path);
    return Array.isArray(list) ? list : [];
  }

  /** @returns {CheckedScheme[]} */
  schemes() {
    return this.sound ? this.sound.schemes : [];
  }

  /**
   * What a key that the file leaves out comes to.
   * @param {string} path
   */
  usual(path) {
    const [, index, key = path] = /^schemes\.(\d+)\.(.*)$/.exec(path) || [];
    const schemes = index ? this.schemes().slice(Number(index), Number(index) + 1) : this.schemes();
    const users = schemes.filter(({ sections }) => sections.includes(key.split('.')[0]));
    const values = new Set((users.length ? users : schemes).map(({ settings, automatic }) =>
      asText(walk(settings, key)) + (automatic[key] ? `: ${automatic[key]}` : '')));
    const words = new Set([...values].map((value) => value.replace(/:.*/, '')));
    if (values.size > 1) {
      return words.size > 1 ? 'by scheme' : [...words][0];
    }
    return [...values][0] || asText(this.sound && walk(this.sound.resolved, path));
  }

  /**
   * The messages about a path, or with within also those about its keys.
   * @param {string} path
   * @param {boolean} [within]
   */
  problems(path, within = false) {
    const isShort = (/** @type {string} */ at) => typeof this.value(at) === 'string' && path === `${at}.${this.shortKey(at)}`;
    return (this.check.problems || [])
      .filter(({ path: at = '' }) => at === path || within && at.startsWith(`${path}.`) || at && isShort(at))
      .map(({ message }) => message);
  }

  /**
   * The edits that set a key, after those that give it a place in the file.
   * @param {string} path
   * @param {string} value YAML, or empty to remove the key
   * @returns {Edit[]}
   */
  edits(path, value) {
    const edits = [];
    if (path.startsWith('schemes.') && !this.written.schemes) {
      edits.push({ path: 'schemes', value: JSON.stringify(this.entries('schemes')) });
    }
    const [, entry] = /^(.*?\.\d+)\./.exec(path) || [];
    if (entry && typeof this.value(entry) === 'string') {
      edits.push({ path: entry, value: JSON.stringify({ [this.shortKey(entry) || 'name']: this.value(entry) }) });
    }
    const [, section = '', key] = /^(.*)\.(.*)$/.exec(path) || [];
    const short = section !== entry && typeof this.value(section) === 'string' && this.shortKey(section);
    if (short && key === short) {
      return [...edits, { path: section, value }];
    }
    if (short) {
      edits.push({ path: section, value: JSON.stringify({ [short]: this.value(section) }) });
    }
    return [...edits, { path, value }];
  }
}
