import { alertOf } from './bench_alert.js';
import { roughTime } from './bench_jobs.js';
import { element } from './dom.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench_draft.js').Cause} Cause
 * @typedef {import('./bench_draft.js').Draft} Draft
 * @typedef {import('./bench_jobs.js').Jobs} Jobs
 * @typedef {{digest: string, small: boolean, number: number}} Started number is 0 until the server has given one
 */

/** Runs the draft: a small lab on each change, and a larger one when asked. It says in the masthead how things stand. */
export class Runner {
  /**
   * @param {Draft} draft
   * @param {Jobs} jobs
   * @param {(id: string) => void} showRun
   */
  constructor(draft, jobs, showRun) {
    this.draft = draft;
    this.jobs = jobs;
    this.showRun = showRun;
    /** @type {Check | null} */
    this.check = null;
    /** @type {Set<Started>} the runs of this page that are under way */
    this.started = new Set();
    /** The last run that was made without asking. Its failure says nothing of the next edit. */
    this.lastSmall = 0;
    element('#run').onclick = () => this.run();
  }

  digest() {
    return this.check && this.check.lab ? this.check.lab.digest : '';
  }

  isRun() {
    return this.jobs.listing.runs.some(({ id, digest }) => id === this.draft.now.base && digest === this.digest());
  }

  isRunning() {
    return [...this.started].some(({ digest }) => digest === this.digest());
  }

  /**
   * @param {Check} check
   * @param {Cause} cause
   */
  update(check, cause) {
    this.check = check;
    this.cancelOutdated();
    this.jobs.dismiss(this.lastSmall);
    if (cause !== 'viewed' && this.isRun()) {
      this.showRun(this.draft.now.base);
    } else if (cause !== 'viewed' && check.lab && check.lab.estimate.small && !this.isRunning()) {
      this.run();
    }
    this.draw();
  }

  cancelOutdated() {
    for (const run of [...this.started].filter(({ small, digest, number }) => small && number && digest !== this.digest())) {
      this.started.delete(run);
      this.jobs.cancel(run.number);
    }
  }

  async run() {
    const { draft, jobs, check } = this;
    if (!check || !check.lab) {
      return;
    }
    const run = { digest: check.lab.digest, small: check.lab.estimate.small, number: 0 };
    this.started.add(run);
    this.draw();
    try {
      const { number, ended } = await jobs.start({ draft: { ...draft.now, text: check.text }, base: draft.now.base, small: run.small });
      run.number = number;
      this.lastSmall = run.small ? number : this.lastSmall;
      this.cancelOutdated();
      const { id } = await ended;
      if (id && run.digest === this.digest()) {
        draft.rebase(id);
        this.showRun(id);
      }
    } catch (error) {
      alertOf(error);
    }
    this.started.delete(run);
    this.draw();
  }

  draw() {
    const state = element('#state');
    const lab = this.check && this.check.lab;
    const problems = this.check && this.check.problems || [];
    const due = Boolean(lab) && !this.isRun() && !this.isRunning();
    element('#run').hidden = !due;
    state.className = problems.length ? 'bad' : due ? 'due' : '';
    if (!lab) {
      const count = `${problems.length} ${problems.length === 1 ? 'problem' : 'problems'}`;
      state.textContent = this.check ? `Not run: the lab has ${count}.` : '';
    } else if (due) {
      state.textContent = `Not run yet: about ${roughTime(lab.estimate.seconds)} and ${lab.estimate.memory}, for ${lab.estimate.extent}.`;
    } else {
      state.textContent = `${lab.estimate.extent}. ${this.isRunning() ? 'Running…' : lab.estimate.small ? 'It runs on each change.' : ''}`;
    }
  }
}
