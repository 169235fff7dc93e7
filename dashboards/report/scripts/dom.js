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
 * A scheme's name after its colour.
 * @param {Scheme} scheme
 */
export function schemeName({ name, colour }) {
  return textSpan(name, `scheme colour-${colour}`);
}

/**
 * A colour of the current theme, for drawing on a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Adds an element with some text to the end of another.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [text]
 * @param {string} [className]
 */
export function append(parent, tag, text = '', className = '') {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, className && { className }));
}

/**
 * The figures that a page holds for its charts.
 * @param {Document} page
 * @returns {Charts}
 */
export function chartData(page) {
  return JSON.parse(element('#chart-data', page).textContent || '');
}

/**
 * Gives an element these children, and moves as few as it can, since one that is moved loses the focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  Array.from(parent.children).filter((child) => !wanted.has(child)).forEach((child) => child.remove());
  children.forEach((child, i) => parent.children[i] === child || parent.insertBefore(child, parent.children[i] || null));
}

/**
 * Where the browser keeps the clipboard from the page, the text is left selected.
 * @param {HTMLElement} text
 * @param {HTMLElement} button
 */
export async function copy(text, button) {
  /** @type {Selection} */ (getSelection()).selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent || '');
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'Selected';
  }
}
