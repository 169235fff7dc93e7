import { themeColour } from './dom.js';
import { Paragraph, drawParagraphs, heightOf } from './paragraph.js';
import { strokeLine } from './pen.js';

/**
 * @typedef {import('./cells.js').Cells} Cells
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Cell} Cell
 * @typedef {import('./types.js').Point} Point
 */

const [keyWidth, leastCellWidth] = [96, 104];

/**
 * Draws the first points of a matrix, on a sheet that is widened to hold every scheme.
 * @param {Sketch} sketch
 * @param {Cells} cells
 * @param {number} count of points
 */
export function sketchMatrix(sketch, cells, count) {
  const { keys, schemes } = cells;
  const left = Math.max(keys.length, 1) * keyWidth;
  sketch.width = Math.max(sketch.width, left + schemes.length * leastCellWidth);
  const width = (sketch.width - left) / schemes.length;
  const centred = (/** @type {string} */ text, /** @type {object} */ style) =>
    new Paragraph(sketch, text, width - 6, { size: 11, align: 'center', ...style });
  const label = (/** @type {string} */ text, colour = 'ink') => new Paragraph(sketch, text, keyWidth - 8, { colour });
  let y = 0;
  const drawRow = (/** @type {Paragraph[]} */ labels, /** @type {{texts: Paragraph[], tint?: string, side?: number}[]} */ row) => {
    const height = 10 + Math.max(...labels.map((text) => text.height), ...row.map(({ texts }) => heightOf(texts)));
    labels.forEach((text, k) => text.draw({ x: k * keyWidth, y: y + (height - text.height) / 2 }));
    row.forEach(({ texts, tint, side = 0 }, i) => {
      const top = { x: left + (i + 0.5) * width, y: y + (height - heightOf(texts)) / 2 };
      if (tint) {
        sketch.fillStyle = themeColour(tint);
        sketch.fillRect(left + i * width + 1, y + 1, width - 2, height - 2);
      }
      drawParagraphs(texts, top);
      drawTriangle(sketch, { x: top.x - 35, y: top.y + 8 }, side);
    });
    y += height;
  };

  drawRow(keys.map((key) => label(key, 'muted')), schemes.map(({ name }) => ({ texts: [centred(name, { size: 12, bold: true })] })));
  if (cells.costed) {
    strokeLine(sketch, [{ x: 0, y }, { x: sketch.width, y }], themeColour('rule'), 0.75);
    const costs = schemes.map((_, scheme) => ({ texts: [centred(cells.faultCost(scheme), { bold: true })] }));
    drawRow([new Paragraph(sketch, cells.costLabel, left - 8, { bold: true })], costs);
  }
  for (let point = 0; point < count; point++) {
    drawRow(cells.labels(point).map((text) => label(text)), schemes.map((_, scheme) => {
      const { lead, side, tint, lines, trouble } = cells.at(point, scheme);
      const texts = [centred(lead, { size: 13, bold: tint !== 'even' }), ...lines.map((line) => centred(line, {}))];
      return { tint, side, texts: [...texts, centred(trouble, { bold: true })] };
    }));
  }
  sketch.height = drawScale(sketch, cells, y + 10);
}

/**
 * The standard fonts of a PDF have no triangles.
 * @param {Sketch} sketch
 * @param {Point} at
 * @param {number} side
 */
function drawTriangle(sketch, { x, y }, side) {
  if (side) {
    sketch.fillStyle = themeColour('ink');
    sketch.beginPath();
    sketch.moveTo(x, y - 4 * side);
    sketch.lineTo(x + 4, y + 3 * side);
    sketch.lineTo(x - 4, y + 3 * side);
    sketch.fill();
  }
}

/**
 * @param {Sketch} sketch
 * @param {Cells} cells
 * @param {number} y
 * @returns {number} where it ends below
 */
function drawScale(sketch, cells, y) {
  const [nameWidth, stepWidth, halfWidth] = [78, 68, 368];
  cells.scale().forEach(({ name, side, steps }, half) => {
    const left = half * halfWidth;
    drawTriangle(sketch, { x: left + 4, y: y + 9 }, cells.tested ? side : 0);
    new Paragraph(sketch, `${name} by`, nameWidth, { size: 11, bold: true }).draw({ x: left + 13, y: y + 2 });
    steps.forEach(({ range, tint }, i) => {
      const x = left + nameWidth + i * stepWidth;
      sketch.fillStyle = themeColour(tint);
      sketch.fillRect(x, y, stepWidth - 2, 18);
      new Paragraph(sketch, range, stepWidth, { size: 11, align: 'center' }).draw({ x: x + stepWidth / 2 - 1, y: y + 2 });
    });
  });
  return y + 18;
}

/**
 * All points of a matrix, a row for each cell.
 * @param {Cells} cells
 * @returns {Cell[][]}
 */
export function matrixRows(cells) {
  const { sweep, schemes, measure } = cells;
  const withInterval = (/** @type {string} */ name) => [name, `${name}_low`, `${name}_high`];
  const columns = [measure.name, 'ratio', 'ratio_to_fault_free'].flatMap(withInterval);
  const header = [...(sweep.keys || []).map(({ name }) => name), 'scheme', ...columns, 'note'];
  return [header, ...sweep.points.flatMap((_, point) => schemes.map(({ name }, scheme) => {
    const figures = Object.values(cells.estimates(point, scheme)).flatMap(({ mean, low, high }) => [mean, low, high]);
    return [...cells.labels(point), name, ...figures, cells.at(point, scheme).trouble || null];
  }))];
}
