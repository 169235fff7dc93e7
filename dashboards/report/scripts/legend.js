// A scheme's marks. A chart and its legend, in the page and in a file, all draw them from here.

import { themeColour } from './dom.js';
import { strokeLine } from './pen.js';

/**
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Mark} Mark
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {import('./types.js').Point} Point
 */

/** Long enough for the longest pattern of dashes on each side of a marker. */
const sampleLength = 36;

/**
 * Corners at equal angles, whose distances from the centre take turns.
 * @param {number} corners
 * @param {number} turn of the first corner from the top, in whole turns
 * @param {number[]} radii
 * @returns {Point[]}
 */
function polygon(corners, turn, radii) {
  return Array.from({ length: corners }, (_, i) => {
    const [angle, radius] = [2 * Math.PI * (turn + i / corners), radii[i % radii.length]];
    return { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) };
  });
}

const markers = [
  polygon(20, 0, [3.7]), polygon(4, 1 / 8, [4.5]), polygon(3, 0, [4.8]), polygon(4, 0, [4.6]),
  polygon(3, 1 / 2, [4.8]), polygon(8, 1 / 8, [5.4, 1.6]), polygon(10, 0, [5, 2.1]), polygon(3, 1 / 4, [4.8]),
];

/**
 * @param {Scheme} scheme
 * @param {number} column its place among the schemes
 * @param {{line: boolean, marker: boolean}} parts
 * @returns {Mark}
 */
export function markOf({ colour, dash, width: own }, column, { line, marker }) {
  // The first line is wider, so that it still shows under another that coincides with it.
  const width = own || (column === 0 ? 2.25 : 1.5);
  return { colour: `colour-${colour}`, dash, width: line ? width : 0, marker: marker ? markers[column % markers.length] : [] };
}

/** @type {Mark} the line on which a ratio is 1 */
export const parityMark = { colour: 'muted', dash: [], width: 1, marker: [] };

/**
 * @param {Pen} pen
 * @param {Mark} mark
 * @param {Point} at
 * @param {{pixel?: number, hollow?: boolean}} style
 */
export function drawMarker(pen, { colour, marker }, at, { pixel = 1, hollow = false } = {}) {
  if (marker.length > 0) {
    const outline = [...marker, ...marker.slice(0, 2)].map(({ x, y }) => ({ x: at.x + x * pixel, y: at.y + y * pixel }));
    pen.setLineDash([]);
    strokeLine(pen, outline, themeColour(colour), (hollow ? 2.5 : 1) * pixel);
    pen.fillStyle = themeColour(hollow ? 'card' : colour);
    pen.fill();
  }
}

/**
 * A short piece of a mark, for the page.
 * @param {Mark} mark
 */
export function markSample({ colour, dash, width, marker }) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  const add = (/** @type {string} */ tag, /** @type {object} */ attributes) => {
    const shape = svg.appendChild(document.createElementNS(namespace, tag));
    Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
  };
  const length = width ? sampleLength : 12;
  svg.setAttribute('viewBox', `${-length / 2} -6 ${length} 12`);
  svg.style.cssText = `width: ${length}px; color: var(--${colour})`;
  if (width) {
    add('path', { 'd': `M${-length / 2} 0h${length}`, 'stroke-width': width, 'stroke-dasharray': dash.join(' ') || 'none' });
  }
  if (marker.length > 0) {
    add('polygon', { points: marker.map(({ x, y }) => `${x.toFixed(2)},${y.toFixed(2)}`).join(' ') });
  }
  return svg;
}

/**
 * Draws a legend in rows from a point, and returns where it ends below.
 * @param {Sketch} sketch
 * @param {{name: string, mark: Mark}[]} entries
 * @param {Point} from
 */
export function sketchLegend(sketch, entries, from) {
  let { x, y } = from;
  [sketch.textAlign, sketch.textBaseline] = ['left', 'middle'];
  for (const { name, mark } of entries) {
    const length = mark.width ? sampleLength : 12;
    const width = length + 6 + sketch.measureText(name).width;
    if (x > from.x && x + width > sketch.width) {
      [x, y] = [from.x, y + 18];
    }
    if (mark.width) {
      sketch.setLineDash(mark.dash);
      strokeLine(sketch, [{ x, y }, { x: x + length, y }], themeColour(mark.colour), mark.width);
    }
    drawMarker(sketch, mark, { x: x + length / 2, y });
    sketch.fillStyle = themeColour('ink');
    sketch.fillText(name, x + length + 6, y);
    x += width + 18;
  }
  return y + 9;
}
