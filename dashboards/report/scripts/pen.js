// What is drawn alike on a canvas and in a sketch.

import { themeColour } from './dom.js';
import { channels } from './sketch.js';

/**
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {import('./types.js').Point} Point
 */

/** The theme's colour for each load from 0 to 100%. */
export function loadColours() {
  const stops = [0, 1, 2, 3].map((stop) => channels(themeColour(`load-${stop}`)));
  return [themeColour('idle'), ...Array.from({ length: 100 }, (_, i) => {
    const along = i / 100 * (stops.length - 1);
    const [low, high, share] = [stops[Math.floor(along)], stops[Math.floor(along) + 1], along % 1];
    return `#${[0, 1, 2].map((c) => Math.round(low[c] + (high[c] - low[c]) * share).toString(16).padStart(2, '0')).join('')}`;
  })];
}

/**
 * @param {Pen} pen
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} width
 */
export function strokeLine(pen, points, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  points.forEach(({ x, y }, i) => pen[i ? 'lineTo' : 'moveTo'](x, y));
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {Point} at
 * @param {number} arm
 */
export function drawCross(pen, { x, y }, arm) {
  for (const [colour, width] of /** @type {[string, number][]} */ ([[themeColour('card'), arm], [themeColour('bad'), arm / 2]])) {
    for (const slope of [arm, -arm]) {
      strokeLine(pen, [{ x: x - arm, y: y - slope }, { x: x + arm, y: y + slope }], colour, width);
    }
  }
}

/**
 * Marks a bar as longer than it is drawn.
 * @param {Pen} pen
 * @param {Point} end the middle of its right edge
 */
export function drawBreak(pen, { x, y }) {
  for (const at of [x - 22, x - 15]) {
    strokeLine(pen, [{ x: at - 3, y: y + 9 }, { x: at + 3, y: y - 9 }], themeColour('card'), 3);
  }
}
