import { chartData, element } from './dom.js';

/** @typedef {import('./data.js').Charts} Charts */

const restMs = 1000;

/**
 * Keeps fetching the page, and takes over its tables and its data.
 * @param {(data: Charts) => void} draw is called when the charts' data has changed
 * @param {() => void} onState is called when the lab's state has
 * @returns {() => void} refreshes at once, for one who has just changed the lab
 */
export function followLab(draw, onState) {
  const [status, hold] = [element('#status'), element('#hold')];
  const held = () => hold.getAttribute('aria-pressed') === 'true';
  // New charts would end a drag.
  const busy = () => held() || document.hidden || document.querySelector('.plot:active, #moment:active') !== null;
  let [timer, latest] = [0, 0];

  /** @param {string} text @param {string} [look] */
  function say(text, look = '') {
    if (status.textContent !== text) {
      [status.textContent, status.className] = [text, `badge ${look}`];
    }
  }

  /** @param {boolean} holding */
  function setHeld(holding) {
    hold.setAttribute('aria-pressed', String(holding));
    say(holding ? 'only this page is frozen' : '');
  }

  function rest() {
    timer = setTimeout(() => refresh(false), restMs);
  }

  /** @param {boolean} anew whether a page that the server has kept will not do */
  async function refresh(anew) {
    clearTimeout(timer);
    const turn = ++latest;
    const fetched = busy() ? null : await fetchPage(anew);
    // A later request knows more.
    if (turn !== latest) {
      return;
    }
    rest();
    if (fetched === null || busy()) {
      return;
    }
    if (typeof fetched === 'string') {
      say(fetched, 'failed');
      return;
    }
    say('');
    takeParts(fetched);
    if (takeData('#chart-data', fetched)) {
      draw(chartData(document));
    }
    if (takeData('#lab-state', fetched)) {
      onState();
    }
  }

  hold.onclick = () => setHeld(!held());
  rest();
  return () => {
    setHeld(false);
    refresh(true);
  };
}

/**
 * @param {boolean} anew
 * @returns {Promise<Document | string>} the page, or why there is none
 */
async function fetchPage(anew) {
  try {
    const response = await fetch(location.pathname, { headers: anew ? { 'Cache-Control': 'no-cache' } : {} });
    const text = await response.text();
    return response.ok ? new DOMParser().parseFromString(text, 'text/html') : text;
  } catch {
    return 'the lab does not answer';
  }
}

/**
 * Replaces the parts that differ, and keeps the focus and the sideways scrolling within them.
 * @param {Document} page
 */
function takeParts(page) {
  const stopsOf = (/** @type {Element} */ part) => Array.from(part.querySelectorAll('[tabindex], button'));
  const fresh = page.querySelectorAll('[data-follows]');
  document.querySelectorAll('[data-follows]').forEach((part, i) => {
    if (part.isEqualNode(fresh[i])) {
      return;
    }
    const before = stopsOf(part).map((stop) => ({ focused: stop === document.activeElement, left: stop.scrollLeft }));
    part.replaceWith(fresh[i]);
    stopsOf(fresh[i]).slice(0, before.length).forEach((stop, n) => {
      stop.scrollLeft = before[n].left;
      if (before[n].focused && stop instanceof HTMLElement) {
        stop.focus({ preventScroll: true });
      }
    });
  });
}

/**
 * @param {string} selector
 * @param {Document} page
 * @returns {boolean} whether it has changed
 */
function takeData(selector, page) {
  const [data, text] = [element(selector), element(selector, page).textContent];
  const changed = data.textContent !== text;
  data.textContent = text;
  return changed;
}
