import { post } from './api.js';
import { alertOf } from './bench_alert.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').Edit} Edit
 * @typedef {{path: string, text: string, base: string}} Version base is the run that it was made from, or has made
 * @typedef {'typed' | 'edited' | 'opened' | 'viewed'} Cause a lab that is only viewed is not run
 */

const mostUndone = 100;

/** The lab in the editor. The server makes the forms' edits in its text, and checks it. */
export class Draft {
  /** @param {(check: Check, cause: Cause) => void} onCheck */
  constructor(onCheck) {
    this.onCheck = onCheck;
    /** @type {Version} It outlasts a reload. */
    this.now = JSON.parse(sessionStorage.getItem('draft') || '{"path": "", "text": "", "base": ""}');
    /** @type {Version[]} */
    this.past = [];
    /** @type {Edit[]} those that the text does not have yet */
    this.pending = [];
    this.request = new AbortController();
    this.checking = false;
  }

  /**
   * @param {Version} version
   * @param {Cause} cause
   */
  replace(version, cause) {
    this.advance(version);
    this.pending = [];
    return this.check(cause);
  }

  /** @param {Edit[]} edits */
  edit(edits) {
    // The forms show the lab as it was, so a second click on Remove would take the next entry.
    if (JSON.stringify(this.pending.slice(-edits.length)) !== JSON.stringify(edits)) {
      this.pending.push(...edits);
      this.check('edited');
    }
  }

  undo() {
    this.now = this.past.pop() || this.now;
    this.pending = [];
    this.save();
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
    this.checking = true;
    document.body.setAttribute('aria-busy', 'true');
    const outcome = await post('/api/check', { draft: this.now, edits: this.pending }, signal).catch((error) => error);
    if (signal.aborted) {
      return;
    }
    this.checking = false;
    this.pending = [];
    document.body.removeAttribute('aria-busy');
    if (outcome instanceof Error) {
      alertOf(outcome);
      return;
    }
    alertOf(null);
    this.advance({ ...this.now, text: outcome.text });
    this.onCheck(outcome, cause);
  }
}
