import { post } from './api.js';
import { alertOf } from './bench_alert.js';
import { element } from './dom.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').Edit} Edit
 * @typedef {'typed' | 'edited' | 'opened' | 'viewed'} Cause a lab that is only viewed is not run
 * @typedef {object} Version
 * @property {string} path
 * @property {string} text
 * @property {string} base the run that it was made from, or has made
 * @property {string} [source] the entry of the history that it was opened from, until it is changed
 */

const mostUndone = 100;

/**
 * While entries may be changing places, an edit could hit the wrong one. So the forms and the fabric take none, and keep the focus.
 * @param {boolean} locked
 */
function lockEditor(locked) {
  element('#editor').classList.toggle('locked', locked);
}

/** The lab in the editor. The server makes the forms' edits in its text, and checks it. */
export class Draft {
  /**
   * @param {(check: Check, cause: Cause) => void} onCheck
   * @param {() => void} onRefusal
   */
  constructor(onCheck, onRefusal) {
    this.onCheck = onCheck;
    this.onRefusal = onRefusal;
    /** @type {Version} It outlasts a reload. */
    this.now = JSON.parse(sessionStorage.getItem('draft') || '{"path": "", "text": "", "base": ""}');
    /** @type {Version[]} */
    this.past = [];
    /** @type {Edit[]} those that the text does not have yet */
    this.pending = [];
    this.request = new AbortController();
    const ignoreIfLocked = (/** @type {Event} */ event) => {
      if (/** @type {Element} */ (event.target).closest('.locked #form, .locked #picker')) {
        event.preventDefault();
        event.stopPropagation();
      }
    };
    ['mousedown', 'click', 'beforeinput', 'change', 'submit'].forEach((type) => document.addEventListener(type, ignoreIfLocked, true));
  }

  /**
   * @param {Version} version
   * @param {Cause} cause
   */
  replace(version, cause) {
    this.advance(version);
    this.pending = [];
    if (cause !== 'typed') {
      lockEditor(true);
    }
    return this.check(cause);
  }

  /** @param {Edit[]} edits */
  edit(edits) {
    // The forms show the lab as it was. So they ask again for an entry or a list that is on its way.
    const isMade = (/** @type {Edit} */ edit) => /^[[{]/.test(edit.value) && /(^schemes|\.\d+|\.\+)$/.test(edit.path) &&
      this.pending.some(({ path, value }) => path === edit.path && value === edit.value);
    this.pending.push(...edits.filter((edit) => !isMade(edit)));
    lockEditor(edits.some(({ path, value }) => value === '' && /\.\d+$/.test(path)));
    this.check('edited');
  }

  undo() {
    this.now = this.past.pop() || this.now;
    this.pending = [];
    this.save();
    lockEditor(true);
    this.check('edited');
  }

  /** @param {string} base */
  rebase(base) {
    this.now = { ...this.now, base };
    this.save();
  }

  /** @param {Version} version */
  advance(version) {
    if (this.now.path && (version.text !== this.now.text || version.path !== this.now.path)) {
      this.past = [...this.past, this.now].slice(-mostUndone);
    }
    this.now = version;
    this.save();
  }

  save() {
    try {
      sessionStorage.setItem('draft', JSON.stringify(this.now));
    } catch {
      sessionStorage.removeItem('draft'); // it is too large to keep, and an older one would mislead
    }
  }

  /**
   * A new check takes the place of one under way.
   * @param {Cause} cause
   */
  async check(cause) {
    this.request.abort();
    const { signal } = this.request = new AbortController();
    document.body.setAttribute('aria-busy', 'true');
    const outcome = await post('/api/check', { draft: this.now, edits: this.pending }, signal).catch((error) => error);
    if (signal.aborted) {
      return;
    }
    this.pending = [];
    document.body.removeAttribute('aria-busy');
    lockEditor(false);
    if (outcome instanceof Error) {
      alertOf(outcome);
      this.onRefusal();
      return;
    }
    alertOf(null);
    if (outcome.text !== this.now.text) {
      this.advance({ ...this.now, text: outcome.text, source: '' });
    }
    this.onCheck(outcome, cause);
  }
}
