// Text in drawings, alike on a canvas and in a sketch.

import { themeColour } from './dom.js';

/**
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {import('./types.js').Point} Point
 */

/**
 * Sets how the next texts are written. They are centred on their y.
 * @param {Pen} pen
 * @param {string} colour a name of the theme
 * @param {'left' | 'center' | 'right'} [textAlign]
 * @param {number} [size]
 */
export function setLettering(pen, colour, textAlign = 'left', size = 12) {
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, fillStyle: themeColour(colour), textAlign, textBaseline: 'middle' });
}

/**
 * @param {Pen} pen
 * @param {string[]} texts
 */
export function widest(pen, texts) {
  return texts.reduce((most, text) => Math.max(most, pen.measureText(text).width), 0);
}

/**
 * Takes letters out of the middle until a text fits, since names tend to differ at their ends.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} width
 */
export function fitted(pen, text, width) {
  let short = text;
  for (let kept = Math.min(text.length >> 1, 80); kept > 0 && pen.measureText(short).width > width + 0.5; kept--) {
    short = `${text.slice(0, kept)}…${text.slice(-kept)}`;
  }
  return short;
}

/**
 * Writes a legend in as many lines as it needs, and returns the y beneath it.
 * @param {Pen} pen
 * @param {{label: string, colour: string, outlined?: boolean}[]} entries
 * @param {Point} from its top left corner
 * @param {number} right
 */
export function drawLegend(pen, entries, from, right) {
  const [swatch, lineHeight] = [9, 17];
  let { x, y } = from;
  for (const { label, colour, outlined } of entries) {
    setLettering(pen, 'muted', 'left', 11);
    const width = swatch + 5 + pen.measureText(label).width;
    if (x > from.x && x + width > right) {
      [x, y] = [from.x, y + lineHeight];
    }
    pen.fillText(label, x + swatch + 5, y + lineHeight / 2);
    Object.assign(pen, { fillStyle: themeColour(colour), strokeStyle: themeColour(colour), lineWidth: 1.5 });
    pen.beginPath();
    pen.rect(x, y + (lineHeight - swatch) / 2 - 0.5, swatch, swatch);
    pen[outlined ? 'stroke' : 'fill']();
    x += width + 14;
  }
  return y + lineHeight;
}
