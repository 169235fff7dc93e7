import { post } from './api.js';
import { alertOf } from './bench_alert.js';
import { append, arrange, element } from './dom.js';

/**
 * @typedef {import('./bench.js').Job} Job
 * @typedef {import('./bench.js').Listing} Listing
 */

const pollMs = 200;

/** @param {number} seconds */
export function roughTime(seconds) {
  if (seconds < 90) {
    return `${Math.max(Math.round(seconds), 1)} s`;
  }
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {Job} job */
function isUnderWay({ state }) {
  return state === 'waiting' || state === 'running';
}

/** Starts runs and sweeps, and shows their progress for as long as any is under way. */
export class Jobs {
  /** @param {(listing: Listing) => void} onListing */
  constructor(onListing) {
    this.onListing = onListing;
    /** @type {Listing} */
    this.listing = { jobs: [], runs: [], sweeps: [] };
    /** @type {Map<number, (job: Job) => void>} what to do when each of this page's jobs ends */
    this.awaited = new Map();
    /** @type {Map<number, HTMLElement>} A job that fails keeps its row until that is dismissed. */
    this.rows = new Map();
    this.timer = 0;
    this.polls = 0;
  }

  /**
   * @param {object} order
   * @returns {Promise<{number: number, ended: Promise<Job>}>}
   */
  async start(order) {
    const { job: number } = await post('/api/start', order);
    const ended = this.follow(number);
    await this.poll();
    return { number, ended };
  }

  /**
   * @param {number} number
   * @returns {Promise<Job>} the job as it ended
   */
  follow(number) {
    this.rowOf(number);
    return new Promise((resolve) => this.awaited.set(number, resolve));
  }

  /** @param {string} digest */
  runUnderWay(digest) {
    return this.listing.jobs.find((job) => job.kind === 'runs' && job.digest === digest && isUnderWay(job));
  }

  /** @param {number} number */
  cancel(number) {
    return post('/api/cancel', { job: number }).catch(alertOf);
  }

  /** @param {number} number */
  dismiss(number) {
    this.rows.delete(number);
    this.draw();
  }

  async poll() {
    clearTimeout(this.timer);
    const turn = ++this.polls;
    const listing = await post('/api/history').catch(alertOf);
    if (!listing || turn !== this.polls) {
      return;
    }
    this.listing = listing;
    this.onListing(listing);
    this.draw();
    for (const job of this.listing.jobs.filter((j) => !isUnderWay(j))) {
      (this.awaited.get(job.number) || (() => {}))(job);
      this.awaited.delete(job.number);
    }
    if (this.listing.jobs.some(isUnderWay)) {
      this.timer = setTimeout(() => this.poll(), pollMs);
    }
  }

  /** @param {number} number */
  rowOf(number) {
    const row = this.rows.get(number) || document.createElement('li');
    if (!this.rows.has(number)) {
      this.rows.set(number, row);
      append(row, 'span');
      append(row, 'progress');
      append(row, 'span', '', 'note');
      append(row, 'button');
    }
    return row;
  }

  draw() {
    const shown = this.listing.jobs.filter((job) => isUnderWay(job) || job.state === 'failed' && this.rows.has(job.number));
    arrange(element('#jobs'), shown.map((job) => {
      const row = this.rowOf(job.number);
      const [title, bar, note, button] = /** @type {HTMLElement[]} */ (Array.from(row.children));
      const failed = job.state === 'failed';
      row.className = job.state;
      title.textContent = failed ? `${job.title} failed: ${job.error}` : job.title;
      Object.assign(bar, { value: job.done, hidden: failed, title: job.title });
      Object.assign(note, { textContent: progressText(job), hidden: failed });
      button.textContent = failed ? 'Dismiss' : 'Cancel';
      button.onclick = () => failed ? this.dismiss(job.number) : this.cancel(job.number);
      return row;
    }));
  }
}

/** @param {Job} job */
function progressText({ state, done, seconds }) {
  if (state === 'waiting') {
    return 'waiting for its turn';
  }
  if (done > 0.985) {
    return 'finishing';
  }
  const left = done >= 0.05 && seconds > 1 ? `, about ${roughTime(seconds / done - seconds)} left` : '';
  return `${Math.floor(100 * done)}% in ${roughTime(seconds)}${left}`;
}
