/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Scheme} Scheme
 */

/**
 * Finds an element that the templates always provide.
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement}
 */
export function element(selector, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof HTMLElement)) {
    throw new Error(`the page has no ${selector}`);
  }
  return found;
}

/**
 * @param {string} text
 * @param {string} [className]
 */
export function textSpan(text, className = '') {
  const span = document.createElement('span');
  span.className = className;
  span.textContent = text;
  return span;
}

/**
 * A colour of the current theme, for drawing on a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * A short piece of a scheme's line.
 * @param {Scheme} scheme
 */
export function lineSample(scheme) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  const line = document.createElementNS(namespace, 'path');
  svg.classList.add(`colour-${scheme.colour}`);
  line.setAttribute('d', 'M0 4h22');
  line.setAttribute('stroke-dasharray', scheme.dash.join(' ') || 'none');
  svg.append(line);
  return svg;
}

/**
 * The figures that a page holds for its charts.
 * @param {Document} page
 * @returns {Charts}
 */
export function chartData(page) {
  return JSON.parse(element('#chart-data', page).textContent || '');
}
