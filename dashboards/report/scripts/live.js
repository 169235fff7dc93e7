import { chartData, element } from './dom.js';

/** @typedef {import('./data.js').Charts} Charts */

/**
 * Keeps fetching the page, and takes over its tables and its charts' data.
 * @param {(data: Charts) => void} draw
 */
export function followLab(draw) {
  const restMs = 1000;
  const [status, hold] = [element('#status'), element('#hold')];
  const held = () => hold.getAttribute('aria-pressed') === 'true';
  const say = (/** @type {string} */ text, /** @type {string} */ look) => {
    if (status.textContent !== text) {
      [status.textContent, status.className] = [text, `badge ${look}`];
    }
  };
  hold.onclick = () => {
    hold.setAttribute('aria-pressed', String(!held()));
    say(held() ? 'held' : 'following the lab', held() ? '' : 'passed');
  };
  // New charts would end a drag.
  const busy = () => held() || document.hidden || document.querySelector('.plot:active, #moment:active') !== null;

  async function fetchPage() {
    try {
      const response = await fetch(location.pathname);
      const text = await response.text();
      say(response.ok ? 'following the lab' : text, response.ok ? 'passed' : 'failed');
      return response.ok ? new DOMParser().parseFromString(text, 'text/html') : null;
    } catch {
      say('the lab does not answer', 'failed');
      return null;
    }
  }

  async function refresh() {
    const page = busy() ? null : await fetchPage();
    setTimeout(refresh, restMs);
    if (held()) {
      say('held', '');
    }
    if (!page || busy()) {
      return;
    }
    const fresh = page.querySelectorAll('[data-follows]');
    document.querySelectorAll('[data-follows]').forEach((part, i) => {
      if (!part.isEqualNode(fresh[i])) {
        const focused = Array.from(part.querySelectorAll('[tabindex]')).findIndex((stop) => stop === document.activeElement);
        part.replaceWith(fresh[i]);
        const stop = fresh[i].querySelectorAll('[tabindex]')[focused];
        if (stop instanceof HTMLElement) {
          stop.focus({ preventScroll: true });
        }
      }
    });
    const [data, latest] = [element('#chart-data'), element('#chart-data', page).textContent];
    if (data.textContent !== latest) {
      data.textContent = latest;
      draw(chartData(document));
    }
  }
  setTimeout(refresh, restMs);
}
