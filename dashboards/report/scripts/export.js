import { element, textSpan } from './dom.js';
import { Sketch } from './sketch.js';
import { uPlot } from './uplot.js';
import { toPDF, toSVG } from './vector.js';

/**
 * @typedef {import('./chart.js').Chart} Chart
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./types.js').Axis} Axis
 * @typedef {import('./types.js').Cell} Cell
 * @typedef {import('./types.js').Exportable} Exportable
 * @typedef {import('./types.js').Tick} Tick
 */

/**
 * Gives a figure its buttons to save it. They stay when its chart is replaced, and so keep the focus.
 * @param {HTMLElement} figure
 * @param {Exportable} source
 */
export function offerExports(figure, source) {
  const formats = [
    { name: 'SVG', type: 'image/svg+xml', text: () => toSVG(onPaper(source)) },
    { name: 'PDF', type: 'application/pdf', text: () => toPDF(onPaper(source)) },
    { name: 'CSV', type: 'text/csv', text: () => toCSV(source.rows()) },
  ];
  const bar = figure.querySelector('.exports') || figure.appendChild(textSpan('', 'exports'));
  formats.forEach(({ name, type, text }, i) => {
    const button = bar.querySelectorAll('button')[i] || bar.appendChild(document.createElement('button'));
    button.textContent = name;
    button.setAttribute('aria-label', `Save as ${name}: ${source.title}`);
    button.onclick = () => {
      const stem = `${element('h1').textContent} ${source.title}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) || [];
      const link = document.createElement('a');
      link.download = `${stem.join('-').slice(-80)}.${name.toLowerCase()}`;
      link.href = URL.createObjectURL(new Blob([text()], { type }));
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    };
  });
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
