import { element, textSpan } from './dom.js';
import { Paragraph, drawParagraphs, heightOf } from './paragraph.js';
import { Sketch } from './sketch.js';
import { uPlot } from './uplot.js';
import { toPDF, toPNG, toSVG } from './vector.js';

/**
 * @typedef {import('./chart.js').Chart} Chart
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./types.js').Axis} Axis
 * @typedef {import('./types.js').Cell} Cell
 * @typedef {import('./types.js').Exportable} Exportable
 * @typedef {import('./types.js').Tick} Tick
 */

/** @type {Record<string, (source: Exportable) => Blob | Promise<Blob>>} */
const formats = {
  SVG: (source) => new Blob([toSVG(onPaper(source))], { type: 'image/svg+xml' }),
  PNG: (source) => toPNG(onPaper(source)),
  PDF: (source) => new Blob([toPDF(onPaper(source))], { type: 'application/pdf' }),
  CSV: (source) => new Blob([toCSV(marked(source.rows()))], { type: 'text/csv' }),
};

const isApproximate = () => document.querySelector('.approximate') !== null;

/** The heading, without its badge. */
const pageTitle = () => (element('h1').childNodes[0] || element('h1')).textContent;

/**
 * Adds the last column that the result files of a fast-forwarded run have.
 * @param {Cell[][]} rows
 */
function marked(rows) {
  return isApproximate() ? rows.map((row, i) => [...row, i ? 'true' : 'approximate']) : rows;
}

/**
 * Gives a figure its buttons to save it. They stay when its chart is replaced, and so keep the focus.
 * @param {HTMLElement} figure
 * @param {Exportable} source
 */
export function offerExports(figure, source) {
  const bar = figure.querySelector('.exports') || figure.appendChild(textSpan('', 'exports'));
  Object.keys(formats).forEach((name, i) => {
    const button = bar.querySelectorAll('button')[i] || bar.appendChild(document.createElement('button'));
    button.textContent = name;
    button.setAttribute('aria-label', `Save as ${name}: ${source.title}`);
    button.onclick = () => saveFigure(source, name);
  });
}

/**
 * @param {Exportable} source
 * @param {string} format a key of formats
 */
export function saveFigure(source, format) {
  Promise.resolve(formats[format](source)).then((file) => saveFile(source.title, format.toLowerCase(), file));
}

/**
 * Has the browser save a file, named after the page and a title.
 * @param {string} title
 * @param {string} extension
 * @param {Blob} file
 */
export function saveFile(title, extension, file) {
  const stem = `${pageTitle()} ${title}${isApproximate() ? ' approximate' : ''}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) || [];
  download(`${stem.join('-').slice(-80)}.${extension}`, file);
}

/**
 * @param {string} name
 * @param {Blob} file
 */
export function download(name, file) {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/**
 * Puts the title, the lab's name and the notes above a figure, and ahead of it for whoever reads the file's text.
 * @param {Sketch} sketch
 * @param {Exportable} source
 */
function addHeading(sketch, { title, notes = () => [] }) {
  const figure = sketch.shapes.splice(0);
  const mark = isApproximate() ? 'Approximate: fast-forwarded' : '';
  const subtitle = [pageTitle(), mark, notes().join(' ').trim()].filter(Boolean).join(' · ');
  const heading = [
    new Paragraph(sketch, title, sketch.width, { size: 18, bold: true }),
    new Paragraph(sketch, subtitle, sketch.width, { colour: 'muted' }),
  ];
  sketch.top = -heightOf(heading) - 8;
  drawParagraphs(heading, { x: 0, y: sketch.top });
  sketch.shapes = sketch.shapes.concat(figure);
}

/**
 * Draws a figure in the light theme and at one size, whatever the screen.
 * @param {Exportable} source
 */
function onPaper(source) {
  const { classList } = document.documentElement;
  const [dark, ratio, sketch] = [classList.contains('dark'), uPlot.pxRatio, new Sketch()];
  classList.remove('dark');
  uPlot.pxRatio = 1;
  try {
    source.draw(sketch);
    addHeading(sketch, source);
  } finally {
    classList.toggle('dark', dark);
    uPlot.pxRatio = ratio;
  }
  return sketch;
}

/**
 * Text that a spreadsheet would take for a formula gets a leading apostrophe, as in the result files.
 * @param {Cell[][]} rows
 */
function toCSV(rows) {
  const text = (/** @type {string} */ cell) => `"${cell.replace(/^(?=\s*[=+\-@]|[\t\r])/, '\'').replace(/"/g, '""')}"`;
  return rows.map((row) => `${row.map((cell) => typeof cell === 'string' ? text(cell) : cell).join(',')}\n`).join('');
}

/** @param {{title: string, unit: string}} axis */
function columnName({ title, unit }) {
  return unit ? `${title} (${unit})` : title;
}

/**
 * All of a chart's data, zoomed or not, for the schemes that are shown.
 * @param {Chart} chart
 * @returns {Cell[][]}
 */
export function chartRows({ spec: { rows, table, x, y }, schemes, shown }) {
  const kept = schemes.flatMap((_, i) => shown[i] ? [i] : []);
  return rows ? rows() : [
    [columnName(x), ...kept.map((i) => columnName({ title: schemes[i].name, unit: y.unit }))],
    ...table.x.map((at, row) => [at, ...kept.map((i) => table.columns[i][row])]),
  ];
}

/**
 * @param {Estimate[][]} estimates by tick, then by scheme
 * @param {{title: string, ticks: Tick[]}} x
 * @param {Axis} y
 * @param {{column: number, name: string}[]} schemes
 * @returns {Cell[][]}
 */
export function estimateRows(estimates, x, y, schemes) {
  const header = [x.title, 'scheme', columnName(y), 'low', 'high', 'note'];
  return [header, ...x.ticks.flatMap(({ label }, t) => schemes.map(({ column, name }) => {
    const { mean, low, high, note } = estimates[t][column];
    return [label, name, mean, low, high, note || null];
  }))];
}
