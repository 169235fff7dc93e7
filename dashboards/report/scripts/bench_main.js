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
  const draft = new Draft(showCheck, () => tabs.draw());
  const form = new Form(lab, (edits) => draft.edit(edits));
  const tabs = startTabs(form, presets);
  const showText = startText(draft);
  const picker = new Picker(form, () => tabs.show('Faults'));
  const history = new History((entry) => remove(entry).catch(alertOf), () => followLink(false).catch(alertOf));
  const jobs = new Jobs((listing) => history.draw(listing));
  const runner = new Runner(draft, jobs, (id) => show(history.linkToRun(id)));

  /**
   * Goes to a view of the draft. This makes no hashchange, which would open the view's lab in the editor.
   * @param {string} link
   */
  function show(link) {
    if (link !== location.hash) {
      window.history.pushState(null, '', link);
      followLink(true).catch(alertOf);
    }
  }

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
    form.reset();
    await draft.replace({ ...opened, base: '' }, 'opened');
  }

  /** @param {boolean} keepsDraft */
  async function followLink(keepsDraft) {
    const [route, link, before] = [currentRoute(), location.hash, draft.now];
    const entry = entriesOf(route).pop();
    history.draw();
    history.reveal();
    runner.draw();
    if (!await showView(route, jobs.listing) || !entry || keepsDraft) {
      return;
    }
    // The editor takes the lab that is shown, unless it has been changed meanwhile. Undo brings back what it had.
    const { base = '' } = entry.kind === 'runs' ? { base: entry.id } : jobs.listing.sweeps.find(({ id }) => id === entry.id) || {};
    const opened = await post('/api/open', { entry });
    if (draft.now === before && location.hash === link) {
      await draft.replace({ ...opened, base, source: `${entry.kind}/${entry.id}` }, 'viewed');
    }
  }

  /** @param {EntryName} entry */
  async function remove(entry) {
    await post('/api/remove', entry);
    await jobs.poll();
    runner.draw();
    const shown = entriesOf(currentRoute());
    const left = shown.filter(({ kind, id }) => kind !== entry.kind || id !== entry.id);
    if (left.length < shown.length) {
      location.hash = left.length ? linkTo('run', left[0].id) : '';
    }
  }

  startTheme(() => picker.paint());
  startOpenDialog((origin) => open(origin).catch(alertOf));
  startSweepDialog(form, draft, jobs, show);
  element('#undo').onclick = () => draft.undo();
  element('#wide').onclick = () => element('#wide').setAttribute('aria-pressed', String(element('main').classList.toggle('wide')));
  addEventListener('focus', () => jobs.poll());

  await jobs.poll();
  const latest = jobs.listing.runs.find(({ id }) => id === draft.now.base) || jobs.listing.runs[0];
  const isReload = draft.now.path !== '';
  if (!currentRoute() && latest) {
    window.history.replaceState(null, '', linkTo('run', latest.id));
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
