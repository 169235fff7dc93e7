// Text that must keep within a width, in a saved figure.

import { themeColour } from './dom.js';

/**
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Point} Point
 * @typedef {{size?: number, bold?: boolean, colour?: string, align?: string}} TextStyle
 */

/** Some text, broken into lines at spaces, and within a word that is longer than a line. */
export class Paragraph {
  /**
   * @param {Sketch} sketch
   * @param {string} text
   * @param {number} width
   * @param {TextStyle} style
   */
  constructor(sketch, text, width, { size = 12, bold = false, colour = 'ink', align = 'left' } = {}) {
    this.sketch = sketch;
    this.style = { font: `${bold ? 'bold ' : ''}${size}px sans-serif`, fillStyle: themeColour(colour), textAlign: align };
    this.leading = Math.round(size * 1.3);
    sketch.save();
    sketch.font = this.style.font;
    const fits = (/** @type {string} */ line) => sketch.measureText(line).width <= width;
    /** @type {string[]} */
    this.lines = [];
    for (const word of text.split(/[ \t\n]+/).filter(Boolean)) {
      (fits(word) ? [word] : Array.from(word)).forEach((piece, i) => {
        const last = this.lines.length - 1;
        const longer = `${this.lines[last]}${i ? '' : ' '}${piece}`;
        if (last >= 0 && fits(longer)) {
          this.lines[last] = longer;
        } else {
          this.lines.push(piece);
        }
      });
    }
    sketch.restore();
    this.height = this.lines.length * this.leading;
  }

  /**
   * @param {Point} top the place of the first line, by the paragraph's alignment
   * @returns {number} where the paragraph ends below
   */
  draw({ x, y }) {
    const { sketch } = this;
    sketch.save();
    Object.assign(sketch, this.style, { textBaseline: 'middle' });
    this.lines.forEach((line, i) => sketch.fillText(line, x, y + (i + 0.5) * this.leading));
    sketch.restore();
    return y + this.height;
  }
}

/**
 * Draws paragraphs one below another, and returns where they end.
 * @param {Paragraph[]} paragraphs
 * @param {Point} top
 */
export function drawParagraphs(paragraphs, { x, y }) {
  return paragraphs.reduce((below, paragraph) => paragraph.draw({ x, y: below }), y);
}

/** @param {Paragraph[]} paragraphs */
export function heightOf(paragraphs) {
  return paragraphs.reduce((sum, { height }) => sum + height, 0);
}
