import { alertOf } from './bench_alert.js';
import { roughTime } from './bench_jobs.js';
import { currentRoute, entriesOf } from './bench_route.js';
import { element } from './dom.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').EntryName} EntryName
 * @typedef {import('./bench.js').Job} Job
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

  /**
   * Says that an entry of the history is of the draft's lab. One from another version of gselab has another digest.
   * @param {EntryName} entry
   */
  isOfDraft({ kind, id }) {
    const isSource = this.draft.now.source === `${kind}/${id}`;
    return this.jobs.listing[kind].some((entry) => entry.id === id && (isSource || entry.digest === this.digest()));
  }

  isRun() {
    return this.isOfDraft({ kind: 'runs', id: this.draft.now.base });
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
    const underWay = this.jobs.runUnderWay(this.digest());
    if (cause !== 'viewed' && this.isRun()) {
      this.showRun(this.draft.now.base);
    } else if (cause === 'viewed' && underWay && !this.isRunning()) {
      // It was started before a reload.
      const { number } = underWay;
      this.follow({ digest: this.digest(), small: false, number }, Promise.resolve({ number, ended: this.jobs.follow(number) }));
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

  run() {
    const { draft, jobs, check } = this;
    if (check && check.lab) {
      const { digest, estimate: { small } } = check.lab;
      const order = { draft: { ...draft.now, text: check.text }, base: draft.now.base, small, digest };
      this.follow({ digest, small, number: 0 }, jobs.start(order));
    }
  }

  /**
   * Follows a run to its end, and shows it if the draft is still its lab.
   * @param {Started} run
   * @param {Promise<{number: number, ended: Promise<Job>}>} starting
   */
  async follow(run, starting) {
    this.started.add(run);
    this.draw();
    try {
      const { number, ended } = await starting;
      Object.assign(run, { number });
      this.lastSmall = run.small ? number : this.lastSmall;
      this.cancelOutdated();
      const { id } = await ended;
      if (id && run.digest === this.digest()) {
        this.draft.rebase(id);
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
    const shown = entriesOf(currentRoute()).pop();
    element('#result').classList.toggle('outdated', Boolean(this.check && shown && !this.isOfDraft(shown)));
    element('#run').hidden = !due;
    state.className = problems.length ? 'bad' : due ? 'due' : '';
    if (!lab) {
      const count = `${problems.length} ${problems.length === 1 ? 'problem' : 'problems'}`;
      state.textContent = this.check ? `Not run: the lab has ${count}.` : '';
    } else if (due) {
      state.textContent = `Not run yet: about ${roughTime(lab.estimate.seconds)} and ${lab.estimate.memory}, for ${lab.estimate.extent}.`;
    } else {
      const resting = lab.estimate.small ? 'It runs on each change.' : '';
      state.textContent = `${lab.estimate.extent}. ${this.isRunning() ? 'Running…' : resting}`;
    }
  }
}
