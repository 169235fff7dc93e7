import { element } from './dom.js';
import { offerExports } from './export.js';
import { fitted, setLettering, widest } from './lettering.js';
import { formatNumber } from './units.js';

/**
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Cell} Cell
 */
/**
 * @template Row
 * @typedef {import('./types.js').Column<Row>} Column
 */

const pageRows = 10;
const collator = new Intl.Collator('en', { numeric: true });

/**
 * A table that sorts by any column and shows some rows at a time. Its first column has the button that chooses a row.
 * @template Row
 */
export class List {
  /**
   * @param {HTMLElement} figure has the template "list"
   * @param {string} title
   * @param {string} empty what to say if there is no row
   * @param {(row: Row) => void} onChoose
   */
  constructor(figure, title, empty, onChoose) {
    this.figure = figure;
    this.empty = empty;
    this.onChoose = onChoose;
    /** @type {Column<Row>[]} */
    this.columns = [];
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Row | undefined} */
    this.chosen = undefined;
    /** Without a column of this title, rows stay in the order given. */
    this.order = { title: '', upward: false };
    this.page = 0;
    this.turners = Array.from(element('.pager', figure).querySelectorAll('button'));
    this.turners.forEach((button, i) => button.addEventListener('click', () => {
      this.page += i ? 1 : -1;
      this.draw();
    }));
    offerExports(figure, { title, notes: () => [this.extent()], draw: (sketch) => this.sketch(sketch), rows: () => this.cells() });
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   */
  fill(columns, rows) {
    [this.columns, this.rows] = [columns, rows];
    this.draw();
  }

  sorted() {
    const column = this.columns.find(({ title }) => title === this.order.title);
    const way = this.order.upward ? 1 : -1;
    return !column ? this.rows : this.rows.slice().sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a === null || b === null || a === b) {
        return Number(a === null) - Number(b === null);
      }
      return way * (column.isText ? collator.compare(String(a), String(b)) : Number(a) - Number(b));
    });
  }

  inView() {
    return this.sorted().slice(this.page * pageRows, (this.page + 1) * pageRows);
  }

  extent() {
    const { page, rows: { length } } = this;
    return length ? `${page * pageRows + 1} to ${Math.min((page + 1) * pageRows, length)} of ${formatNumber(length, 9)}` : this.empty;
  }

  draw() {
    const { figure, rows } = this;
    const lastPage = Math.max(Math.ceil(rows.length / pageRows) - 1, 0);
    this.page = Math.min(Math.max(this.page, 0), lastPage);
    const buttons = () => Array.from(element('table', figure).querySelectorAll('button'));
    const focused = buttons().findIndex((button) => button === document.activeElement);
    const headings = document.createElement('tr');
    headings.append(...this.columns.map((column) => this.heading(column)));
    element('thead', figure).replaceChildren(...rows.length ? [headings] : []);
    element('tbody', figure).replaceChildren(...this.inView().map((row) => this.line(row)));
    if (focused in buttons()) {
      buttons()[focused].focus({ preventScroll: true });
    }
    element('.pager output', figure).textContent = this.extent();
    this.turners.forEach((button, i) => {
      button.hidden = lastPage === 0;
      button.setAttribute('aria-disabled', String(this.page === i * lastPage));
    });
  }

  /** @param {Column<Row>} column */
  heading({ title, heading, isText = false }) {
    const cell = Object.assign(document.createElement('th'), { scope: 'col', className: isText ? 'text' : '' });
    const button = cell.appendChild(document.createElement('button'));
    const sorts = title === this.order.title;
    button.append(heading ? heading() : title);
    button.onclick = () => {
      [this.order, this.page] = [{ title, upward: sorts ? !this.order.upward : isText }, 0];
      this.draw();
    };
    if (sorts) {
      cell.setAttribute('aria-sort', this.order.upward ? 'ascending' : 'descending');
    }
    return cell;
  }

  /** @param {Row} row */
  line(row) {
    const line = document.createElement('tr');
    this.columns.forEach(({ show, isText }, i) => {
      const cell = line.appendChild(document.createElement(i ? 'td' : 'th'));
      cell.className = isText ? 'text' : '';
      (i ? cell : cell.appendChild(document.createElement('button'))).append(show(row));
    });
    line.onclick = () => this.onChoose(row);
    if (row === this.chosen) {
      line.setAttribute('aria-current', 'true');
    }
    return line;
  }

  /** @returns {Cell[][]} every row, in the order shown */
  cells() {
    const finite = (/** @type {Cell} */ cell) => cell === Infinity ? null : cell;
    return [
      this.columns.map(({ title, unit }) => unit ? `${title} (${unit})` : title),
      ...this.sorted().map((row) => this.columns.map(({ value }) => finite(value(row)))),
    ];
  }

  /**
   * Draws the rows in view, on paper as wide as they need.
   * @param {Sketch} sketch
   */
  sketch(sketch) {
    const [pitch, gap, mostWidth] = [18, 14, 240];
    const rows = this.inView();
    let left = 0;
    for (const { title, show, isText } of this.columns) {
      const texts = [title, ...rows.map(show).map((shown) => typeof shown === 'string' ? shown : shown.textContent || '')];
      setLettering(sketch, 'ink');
      const width = Math.min(widest(sketch, texts), mostWidth);
      for (const [i, text] of texts.entries()) {
        setLettering(sketch, i ? 'ink' : 'muted', isText ? 'left' : 'right');
        sketch.fillText(fitted(sketch, text, width), isText ? left : left + width, (i + 0.5) * pitch);
      }
      left += width + gap;
    }
    [sketch.width, sketch.height] = [Math.max(left - gap, sketch.width), (rows.length + 1) * pitch];
  }
}
