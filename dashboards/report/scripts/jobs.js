import { element, schemeName } from './dom.js';
import { drawingOf } from './drawing.js';
import { flowOpener } from './flows.js';
import { JobTimeline } from './gantt.js';
import { describeSplit, splitBars, totalTime } from './splits.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Job} Job
 */

const drawn = {
  /** @type {Job[]} */
  jobs: [],
  /** @type {(job: Job) => void} */
  choose() {},
};

/**
 * Returns what goes to a job, if the page has it.
 * @param {number} run
 * @param {string} group
 * @param {number} id
 */
export function jobOpener(run, group, id) {
  const job = drawn.jobs.find((other) => other.run === run && other.group === group && other.id === id);
  return job && (() => {
    drawn.choose(job);
    element('#job').focus();
  });
}

/**
 * Shows one job at a time: its hosts, its states and its timeline.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws it again
 */
export function startJobs({ schemes, why }, shown) {
  if (!why || !why.jobs || !document.querySelector('#jobs')) {
    return () => {};
  }
  const { states } = why;
  const groups = [...new Set(why.jobs.map(({ group }) => group))];
  const jobs = why.jobs.slice().sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group));
  const [schemeMenu, jobMenu] = ['#job-scheme', '#job-choice'].map((id) => /** @type {HTMLSelectElement} */ (element(id)));
  const timeline = new JobTimeline(drawingOf(element('#job-timeline')), states);
  const name = (/** @type {Job} */ { group, id }) => `job ${id} of ${group}`;
  const time = (/** @type {Job} */ job) => job.times ? totalTime(job) : Number.MAX_VALUE;
  const label = (/** @type {Job} */ job) => `${job.id} of ${job.group}: ${job.times ? formatQuantity(time(job), 'ns') : 'incomplete'}`;
  let chosen = jobs.reduce((slowest, job) => time(job) > time(slowest) ? job : slowest);

  /** @param {Job} job */
  function choose(job) {
    chosen = job;
    const runs = [...new Set(jobs.map(({ run }) => run))].filter((run) => shown[run]);
    schemeMenu.replaceChildren(...runs.map((run) => new Option(schemes[run].name, String(run), false, run === job.run)));
    jobMenu.replaceChildren(...jobs.flatMap((other, i) =>
      other.run === job.run ? [new Option(label(other), String(i), false, other === job)] : []));
    const count = (job.ranks || []).length;
    const part = count < job.rankCount ? ` The timeline has the ${count} that lost the most time.` : '';
    element('#job .about h3').replaceChildren(schemeName(schemes[job.run]), `Job ${job.id} of ${job.group}`);
    element('#job .about p').textContent = job.times ? describeSplit(job, states) : 'It never ended, so it has no critical path.';
    element('#job .hosts').textContent = `${job.hosts}.${part}`;
    const versions = jobs.filter((other) => shown[other.run] && name(other) === name(job));
    drawingOf(element('#job-states')).show(splitBars(`Along the critical path of ${name(job)}`, versions, { schemes, states },
      ({ run }) => jobOpener(run, job.group, job.id)));
    timeline.show(`Timeline of ${name(job)} under ${schemes[job.run].name}`, job, (flow) => flowOpener(job.run, flow));
  }

  /**
   * Keeps to the same job, or else to its group, as far as the schemes have it.
   * @param {(run: number) => boolean} wanted
   */
  function chooseAmong(wanted) {
    const among = jobs.filter(({ run }) => wanted(run));
    const job = among.find((other) => other === chosen) || among.find((other) => name(other) === name(chosen)) ||
      among.find(({ group }) => group === chosen.group) || among[0];
    element('#job').hidden = !job;
    if (job) {
      choose(job);
    } else {
      [schemeMenu, jobMenu].forEach((menu) => menu.replaceChildren());
    }
  }

  Object.assign(drawn, { jobs, choose });
  schemeMenu.onchange = () => chooseAmong((run) => run === Number(schemeMenu.value));
  jobMenu.onchange = () => choose(jobs[Number(jobMenu.value)]);
  element('#job-earlier').onclick = () => timeline.move({ shift: -0.5 });
  element('#job-later').onclick = () => timeline.move({ shift: 0.5 });
  element('#job-in').onclick = () => timeline.move({ factor: 0.5 });
  element('#job-out').onclick = () => timeline.move({ factor: 2 });
  element('#job-whole').onclick = () => timeline.move({ factor: Infinity });
  const draw = () => chooseAmong((run) => shown[run]);
  draw();
  return draw;
}
