// Saves the verdicts, which the templates write as tables and sentences, as figures.

import { element, themeColour } from './dom.js';
import { saveFigure } from './export.js';
import { Paragraph, drawParagraphs } from './paragraph.js';
import { drawBreak, strokeLine } from './pen.js';

/**
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Exportable} Exportable
 */

const readers = { '.group': groupVerdict, '.findings': campaignVerdict, '#fault-costs': faultCosts };

/** Listens on the whole page, since a live page replaces its verdicts. */
export function startVerdicts() {
  document.addEventListener('click', ({ target }) => {
    const button = target instanceof Element && target.closest('[data-format]');
    for (const [selector, read] of Object.entries(readers)) {
      const figure = button && button.closest(selector);
      if (figure) {
        saveFigure(read(figure), textOf(button));
      }
    }
  });
}

/** @param {Node | null} node */
function textOf(node) {
  return ((node && node.textContent) || '').replace(/\s+/g, ' ').trim();
}

/** @param {ParentNode} within @param {string} selector */
function all(within, selector) {
  return Array.from(within.querySelectorAll(selector));
}

/** @param {Element} marked an element with a scheme's class */
function colourOf(marked) {
  return getComputedStyle(marked).getPropertyValue('--scheme').trim();
}

/** @param {Sketch} sketch @param {number} y */
function rule(sketch, y) {
  strokeLine(sketch, [{ x: 0, y }, { x: sketch.width, y }], themeColour('rule'), 0.75);
}

/**
 * Draws the rows of a table, with any bar in the second column, and returns the y beneath them.
 * @param {Sketch} sketch
 * @param {Element[]} rows the first is the header
 * @param {{x: number, width: number}[]} columns the first two are aligned left, and the others right
 */
function drawTable(sketch, rows, columns) {
  const barFrom = columns[1].x + 80;
  const barWidth = columns[1].x + columns[1].width - barFrom;
  let y = 0;
  for (const row of rows) {
    const style = row === rows[0] ? { size: 11, colour: 'muted' } : {};
    const best = row.querySelector('.best') !== null;
    const cells = columns.map(({ width }, i) =>
      new Paragraph(sketch, textOf(row.children[i]), width, { ...style, bold: best && i < 2, align: i > 1 ? 'right' : 'left' }));
    const height = Math.max(...cells.map((cell) => cell.height)) + 10;
    cells.forEach((cell, i) => cell.draw({ x: columns[i].x, y: y + (height - cell.height) / 2 }));
    const bar = row.querySelector('.meter i');
    if (bar instanceof HTMLElement) {
      const [length, middle] = [barWidth * parseFloat(bar.style.width) / 100, y + height / 2];
      sketch.fillStyle = colourOf(bar);
      sketch.fillRect(barFrom, middle - 7, length, 14);
      if (bar.matches('.cut')) {
        drawBreak(sketch, { x: barFrom + length, y: middle });
      }
    }
    y += height;
    rule(sketch, y);
  }
  return y;
}

/**
 * One group of a run's report: a bar for each scheme.
 * @param {Element} group
 * @returns {Exportable}
 */
function groupVerdict(group) {
  const [name, traffic] = Array.from(element('h3', group).childNodes, textOf);
  const [header, ...rows] = all(element('table', group), 'tr');
  const columns = [{ x: 0, width: 130 }, { x: 140, width: 290 }, { x: 515, width: 80 }, { x: 610, width: 85 }, { x: 720, width: 100 }];
  return {
    title: `${name}: ${textOf(element('.verdict', group))}`,
    notes: () => [`${traffic}.`, textOf(element('.note', group))],
    rows: () => [header, ...rows].map((row) => Array.from(row.children, textOf)),
    draw(sketch) {
      const y = drawTable(sketch, [header, ...rows], columns);
      sketch.height = new Paragraph(sketch, textOf(group.querySelector('.cut-note')), sketch.width, { size: 11, colour: 'muted' })
        .draw({ x: 0, y: y + 4 });
    },
  };
}

/**
 * What the faults cost each scheme over the whole run, without the rows of its groups.
 * @param {Element} figure
 * @returns {Exportable}
 */
function faultCosts(figure) {
  const rows = all(figure, 'tr:has(> th)');
  const columns = [[0, 130], [140, 40], [310, 130], [400, 80], [500, 90], [720, 210]].map(([x, width]) => ({ x, width }));
  return {
    title: 'What the faults cost',
    notes: () => [textOf(element('figcaption', figure))],
    rows: () => rows.map((row) => Array.from(row.children, textOf)),
    draw(sketch) {
      sketch.height = drawTable(sketch, rows, columns) + 1;
    },
  };
}

/**
 * A campaign's findings: a row of sentences for each scheme.
 * @param {Element} figure
 * @returns {Exportable}
 */
function campaignVerdict(figure) {
  const rows = all(figure, 'li').map((row) => ({
    schemes: all(row, '.scheme'),
    who: textOf(row.firstElementChild),
    verdicts: all(row, '.verdict').map(textOf),
    details: all(row, '.details p').map(textOf),
  }));
  return {
    title: textOf(element('h2', figure)),
    notes: () => [textOf(element('figcaption .note', figure))],
    rows: () => [['schemes', 'verdict', 'details'], ...rows.map((row) => [row.who, row.verdicts.join('; '), row.details.join(' ')])],
    draw(sketch) {
      let y = 0;
      for (const { schemes, who, verdicts } of rows) {
        rule(sketch, y);
        sketch.fillStyle = colourOf(schemes[schemes.length - 1]);
        sketch.fillRect(0, y + 10, 10, 10);
        const sentences = verdicts.map((verdict) => new Paragraph(sketch, verdict, sketch.width - 220, { size: 13, bold: true }));
        const name = new Paragraph(sketch, who, 190, { size: 13 });
        y = 7 + Math.max(name.draw({ x: 16, y: y + 7 }), drawParagraphs(sentences, { x: 220, y: y + 7 }));
      }
      rule(sketch, y);
      sketch.height = y + 1;
    },
  };
}
