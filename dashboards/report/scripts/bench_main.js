// The workbench. A change goes from the forms, the fabric or the YAML to the draft, which has it checked.
// The runner then starts a job, the job's run joins the history, and the view shows it.

import { hasToken, post } from './api.js';
import { alertOf } from './bench_alert.js';
import { Draft } from './bench_draft.js';
import { Form } from './bench_form.js';
import { History } from './bench_history.js';
import { Jobs } from './bench_jobs.js';
import { LabValues } from './bench_lab.js';
import { startOpenDialog } from './bench_open.js';
import { Picker } from './bench_picker.js';
import { currentRoute, entriesOf, linkTo } from './bench_route.js';
import { Runner } from './bench_runner.js';
import { startSweepDialog } from './bench_sweep.js';
import { startTabs } from './bench_tabs.js';
import { startText } from './bench_text.js';
import { showView } from './bench_view.js';
import { element } from './dom.js';
import { startTheme } from './theme.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').Choices} Choices
 * @typedef {import('./bench.js').EntryName} EntryName
 * @typedef {import('./bench_draft.js').Cause} Cause
 */

/** @param {Choices} choices */
async function startWorkbench({ fields, presets }) {
  const lab = new LabValues(fields);
  const draft = new Draft(showCheck);
  const form = new Form(lab, (edits) => draft.edit(edits));
  const tabs = startTabs(form, presets);
  const showText = startText(draft);
  const picker = new Picker(form, () => tabs.show('Faults'));
  const history = new History((entry) => remove(entry).catch(alertOf));
  const jobs = new Jobs((listing) => history.draw(listing));
  const runner = new Runner(draft, jobs, (id) => location.hash = history.linkToRun(id));

  /**
   * @param {Check} check
   * @param {Cause} cause
   */
  function showCheck(check, cause) {
    lab.update(check, cause === 'opened' || cause === 'viewed');
    runner.update(check, cause);
    showText(check, cause);
    picker.update();
    tabs.draw();
    element('#undo').toggleAttribute('disabled', draft.past.length === 0);
    element('#sweep').toggleAttribute('disabled', !check.lab);
  }

  /** @param {object} origin */
  async function open(origin) {
    const opened = await post('/api/open', origin);
    history.pin([]);
    await draft.replace({ ...opened, base: '' }, 'opened');
  }

  /** @param {boolean} keepsDraft */
  async function followLink(keepsDraft) {
    const route = currentRoute();
    const entry = entriesOf(route).pop();
    history.draw();
    if (!await showView(route, jobs.listing) || !entry || keepsDraft) {
      return;
    }
    // The editor takes the lab of the run that is shown. Undo brings back what it had.
    const base = entry.kind === 'runs' ? entry.id : '';
    if (!draft.now.path || base && base !== draft.now.base) {
      await draft.replace({ ...await post('/api/open', { entry }), base }, 'viewed');
    }
  }

  /** @param {EntryName} entry */
  async function remove(entry) {
    await post('/api/remove', entry);
    await jobs.poll();
    runner.draw();
    if (entriesOf(currentRoute()).some(({ kind, id }) => kind === entry.kind && id === entry.id)) {
      location.hash = '';
    }
  }

  startTheme(() => picker.paint());
  startOpenDialog((origin) => open(origin).catch(alertOf));
  startSweepDialog(form, draft, jobs);
  element('#undo').onclick = () => draft.undo();
  element('#wide').onclick = () => element('#wide').setAttribute('aria-pressed', String(element('main').classList.toggle('wide')));
  addEventListener('focus', () => jobs.poll());

  await jobs.poll();
  const [latest] = jobs.listing.runs;
  const isReload = draft.now.path !== '';
  if (!currentRoute() && latest) {
    location.replace(linkTo('run', latest.id));
  }
  await followLink(isReload);
  addEventListener('hashchange', () => followLink(false).catch(alertOf));
  if (isReload) {
    await draft.check(latest ? 'viewed' : 'opened');
  } else if (!draft.now.path) {
    await open({ builtIn: 'demo' });
  }
}

if (hasToken()) {
  post('/api/choices').then(startWorkbench).catch(alertOf);
} else {
  alertOf(new Error('Open the whole address that `gselab ui` printed. It has the token that this page needs.'));
}
