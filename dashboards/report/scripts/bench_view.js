import { post } from './api.js';
import { entriesOf, linkTo } from './bench_route.js';
import { append, arrange, copy, element, textSpan } from './dom.js';
import { download } from './export.js';

/**
 * @typedef {import('./bench.js').Listing} Listing
 * @typedef {import('./bench.js').Repetition} Repetition
 * @typedef {import('./bench_route.js').Route} Route
 */

let viewsAsked = 0;

/**
 * Shows a run, a comparison or a sweep, with the command and the files that repeat it.
 * @param {Route | null} route
 * @param {Listing} listing
 * @returns {Promise<boolean>} whether there is such a view, and it is still the one wanted
 */
export async function showView(route, listing) {
  const turn = ++viewsAsked;
  const found = route ? await post('/api/repeat', { entries: entriesOf(route) }).catch((error) => error) : new Error('');
  if (turn !== viewsAsked) {
    return false;
  }
  const missing = !route || found instanceof Error;
  element('#repeat').hidden = element('#show-files').hidden = missing;
  element('#no-view').textContent = missing ? found.message || 'The results of a run are shown here.' : '';
  if (!route || missing) {
    element('#view-title').textContent = 'No run';
    arrange(element('#view-links'), []);
    document.querySelectorAll('#frames iframe').forEach((frame) => frame.remove());
    return false;
  }
  showHeading(route, listing);
  offerRepetition(found);
  loadFrame(route, shownEntry(route, listing).lab);
  return true;
}

/**
 * The entry that a view is about: of a comparison, the second.
 * @param {Route} route
 * @param {Listing} listing
 */
function shownEntry({ view, ids }, { runs, sweeps }) {
  return { line: '', base: '', lab: '', ...(view === 'sweep' ? sweeps : runs).find(({ id }) => id === ids[ids.length - 1]) };
}

/**
 * @param {Route} route
 * @param {Listing} listing
 */
function showHeading({ view, ids }, listing) {
  const [first, last] = [ids[0], ids[ids.length - 1]];
  const { line, base } = shownEntry({ view, ids }, listing);
  const name = view === 'compare' ? `Run ${last} against run ${first}` : `${view === 'run' ? 'Run' : 'Sweep'} ${last}`;
  const title = element('#view-title');
  title.textContent = name;
  title.title = view === 'compare' ? '' : line;
  title.append(textSpan(title.title && ` · ${line}`));
  document.title = `${name} · gselab workbench`;

  const links = element('#view-links');
  arrange(links, []);
  if (view === 'compare') {
    ids.forEach((id) => append(links, 'a', `Run ${id}`).href = linkTo('run', id));
    append(links, 'a', 'Swap').href = linkTo('compare', last, first);
  } else if (listing.runs.some(({ id }) => id === base)) {
    const [text, href] = view === 'run' ?
      [`Compare with run ${base}`, linkTo('compare', base, last)] : [`Run ${base}`, linkTo('run', base)];
    append(links, 'a', text).href = href;
  }
}

/** @param {Repetition} repetition */
function offerRepetition({ command, files }) {
  const button = element('#copy');
  element('#command').textContent = element('#command').title = command;
  button.textContent = 'Copy';
  button.onclick = () => copy(element('#command'), button);
  element('#show-files').textContent = files.length > 1 ? 'Files' : 'Lab file';
  element('#show-files').onclick = () => {
    const list = element('#files');
    arrange(list, []);
    append(list, 'pre', command, 'whole');
    for (const { path, text } of files) {
      const bar = append(list, 'div', '', 'bar');
      append(bar, 'h3', path);
      append(bar, 'button', 'Download').onclick = () => download(path.replace(/.*\//, ''), new Blob([text], { type: 'application/yaml' }));
      append(list, 'pre', text).tabIndex = 0;
    }
    /** @type {any} */ (element('#files-dialog')).showModal();
  };
}

/**
 * The old page stays until the new one is drawn, which opens at the same place. So an edit moves only what it changes.
 * A sweep opens at its curves.
 * @param {Route} route
 * @param {string} lab its name, since another lab's page opens at the top
 */
function loadFrame({ view, ids }, lab) {
  const frames = element('#frames');
  frames.querySelectorAll('.loading').forEach((frame) => frame.remove());
  const old = frames.querySelector('iframe');
  const frame = Object.assign(document.createElement('iframe'), { className: 'loading', title: element('#view-title').textContent });
  frame.dataset.subject = `${view} ${lab}`;
  frame.src = `/view/${view === 'compare' ? view : `${view}s`}/${ids.map(encodeURIComponent).join('/')}`;
  frame.onload = () => {
    const page = /** @type {Window} */ (frame.contentWindow);
    const curves = page.document.querySelector('#curves');
    if (old && old.contentWindow && old.dataset.subject === frame.dataset.subject) {
      page.scrollTo(0, old.contentWindow.scrollY);
    } else if (curves) {
      page.scrollTo(0, /** @type {Element} */ (curves.parentElement).getBoundingClientRect().top);
    }
    frame.onload = null;
    frame.className = '';
    arrange(frames, [element('#no-view'), frame]);
  };
  frames.append(frame);
}
