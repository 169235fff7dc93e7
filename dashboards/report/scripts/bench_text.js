import { append, arrange, element } from './dom.js';
import { download } from './export.js';

/**
 * @typedef {import('./bench.js').Check} Check
 * @typedef {import('./bench.js').Located} Located
 * @typedef {import('./bench_draft.js').Cause} Cause
 * @typedef {import('./bench_draft.js').Draft} Draft
 */

/** How long typing rests before the lab is checked. */
const restMs = 450;

/**
 * The draft's YAML, with its problems marked and listed.
 * @param {Draft} draft
 */
export function startText(draft) {
  const area = /** @type {HTMLTextAreaElement} */ (element('#yaml'));
  const lines = element('#lines');
  const fileName = () => draft.now.path.replace(/.*\//, '');
  let timer = 0;

  /** @param {(line: string, number: number) => string} classOf */
  function drawLines(classOf) {
    const rows = Array.from(lines.children);
    arrange(lines, area.value.split('\n').map((text, i) => {
      const className = classOf(text, i + 1) || (text.trim().startsWith('#') ? 'comment' : '');
      return Object.assign(rows[i] || document.createElement('div'), { textContent: text, className });
    }));
  }

  function sendTyped() {
    if (timer) {
      clearTimeout(timer);
      timer = 0;
      draft.replace({ ...draft.now, text: area.value, source: '' }, 'typed');
    }
  }
  area.oninput = () => {
    drawLines(() => '');
    clearTimeout(timer);
    timer = setTimeout(sendTyped, restMs);
  };
  area.onblur = sendTyped;
  addEventListener('pagehide', sendTyped);
  element('#download').onclick = () => download(fileName(), new Blob([area.value], { type: 'application/yaml' }));

  /**
   * @param {Located} problem
   * @param {boolean} isError
   */
  function listItem({ line = 0, path, message }, isError) {
    const item = document.createElement('li');
    const text = [isError ? '' : 'Warning', line ? `Line ${line}` : '', path, message].filter(Boolean).join(': ');
    append(item, 'button', text, isError ? 'bad' : '').onclick = () => {
      const start = area.value.split('\n').slice(0, Math.max(line - 1, 0)).reduce((sum, { length }) => sum + length + 1, 0);
      area.focus({ preventScroll: true });
      area.setSelectionRange(start, start);
      reveal(lines.children[line - 1]);
    };
    return item;
  }

  /**
   * @param {Check} check
   * @param {Cause} cause
   */
  return ({ text, problems = [], warnings = [] }, cause) => {
    if (timer) {
      return; // there is newer text, with a check of its own to come
    }
    const before = new Set(area.value.split('\n'));
    if (area.value !== text) {
      area.value = text;
    }
    const wrong = new Set(problems.map(({ line }) => line));
    drawLines((line, number) => wrong.has(number) ? 'wrong' : cause === 'edited' && !before.has(line) ? 'changed' : '');
    element('#file').textContent = fileName();
    arrange(element('#problems'), [...problems.map((p) => listItem(p, true)), ...warnings.map((w) => listItem(w, false))]);
    if (cause !== 'typed') {
      reveal(lines.querySelector('.wrong, .changed'));
    }
  };
}

/**
 * Scrolls the YAML alone, and not the page.
 * @param {Element | null | undefined} line
 */
function reveal(line) {
  const pane = element('#source .scroll');
  if (line instanceof HTMLElement && Math.abs(line.offsetTop - pane.scrollTop - pane.clientHeight / 2) > pane.clientHeight / 3) {
    pane.scrollTop = line.offsetTop - pane.clientHeight / 2;
  }
}
