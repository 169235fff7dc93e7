import { element } from './dom.js';
import { offerExports } from './export.js';

/**
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').DrawingSpec} DrawingSpec
 * @typedef {import('./types.js').Part} Part
 */

/** @type {WeakMap<HTMLElement, Drawing>} */
const drawingIn = new WeakMap();

/**
 * The drawing in a figure of the template "drawing".
 * @param {HTMLElement} figure
 */
export function drawingOf(figure) {
  const drawing = drawingIn.get(figure) || new Drawing(figure);
  drawingIn.set(figure, drawing);
  return drawing;
}

/** A figure on a canvas, whose parts are read and chosen by pointer or keyboard. */
export class Drawing {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.canvas = /** @type {HTMLCanvasElement} */ (element('canvas', figure));
    this.outline = element('.drawing i', figure);
    this.reading = element('.reading', figure);
    /** @type {DrawingSpec | null} */
    this.spec = null;
    /** @type {Part[][]} */
    this.parts = [];
    /** @type {Part | undefined} */
    this.current = undefined;
    this.width = 0;
    // Painting sets the canvas's height, which an observer may not do at once.
    new ResizeObserver(() => requestAnimationFrame(() => this.canvas.clientWidth !== this.width && this.paint())).observe(this.canvas);
    this.canvas.onmousemove = (event) => event.buttons || this.point(this.partAt(event));
    this.canvas.onmouseleave = () => this.point(undefined);
    this.canvas.onclick = (event) => this.choose(this.partAt(event));
    this.canvas.onkeydown = (event) => this.press(event);
    this.canvas.onfocus = () => this.reading.setAttribute('aria-live', 'polite');
    this.canvas.onblur = () => {
      this.reading.removeAttribute('aria-live');
      this.point(undefined);
    };
  }

  /** @param {DrawingSpec} spec */
  show(spec) {
    this.spec = spec;
    element('h3', this.figure).textContent = spec.title;
    this.canvas.setAttribute('aria-label', spec.title);
    offerExports(this.figure, {
      title: spec.title,
      notes: () => [spec.note || spec.resting || ''],
      rows: spec.rows,
      draw(sketch) {
        sketch.height = spec.draw(sketch, sketch.width).height;
      },
    });
    this.paint();
  }

  paint() {
    const { canvas, spec } = this;
    const pen = canvas.getContext('2d');
    this.width = canvas.clientWidth;
    if (!spec || !pen || !this.width) {
      return;
    }
    const drawAt = (/** @type {number} */ height) => {
      canvas.style.height = `${height}px`;
      [canvas.width, canvas.height] = [Math.round(this.width * devicePixelRatio), Math.round(height * devicePixelRatio)];
      pen.scale(devicePixelRatio, devicePixelRatio);
      return spec.draw(pen, this.width);
    };
    // A picture's height is known only once it is drawn.
    const { height, parts } = drawAt(canvas.clientHeight);
    if (Math.ceil(height) !== canvas.clientHeight) {
      drawAt(Math.ceil(height));
    }
    this.parts = parts.filter((row) => row.length > 0);
    this.point(undefined);
  }

  /** @param {MouseEvent} event */
  partAt({ offsetX, offsetY }) {
    const away = (/** @type {Box} */ { x, y, width, height }) =>
      Math.hypot(Math.max(x - offsetX, offsetX - x - width, 0), Math.max(y - offsetY, offsetY - y - height, 0));
    const part = nearest(this.parts.flat(), away);
    return part && away(part) < 4 ? part : undefined;
  }

  /** @param {Part | undefined} part */
  point(part) {
    this.current = part;
    this.frame(part, '');
    this.canvas.style.cursor = part && part.choose ? 'pointer' : '';
    this.reading.textContent = part ? part.text() : this.spec && this.spec.resting || '';
  }

  /**
   * @param {Box | undefined} box
   * @param {string} look a class
   */
  frame(box, look) {
    this.outline.hidden = !box;
    this.outline.className = look;
    if (box) {
      Object.assign(this.outline.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
    }
  }

  /** @param {Part | undefined} part */
  choose(part) {
    if (part && part.choose) {
      part.choose();
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.step(-1, 0),
      ArrowRight: () => this.step(1, 0),
      ArrowUp: () => this.step(0, -1),
      ArrowDown: () => this.step(0, 1),
      Enter: () => this.choose(this.current),
      Escape: () => this.point(undefined),
    };
    const action = actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  step(across, down) {
    const { parts, current } = this;
    if (!current) {
      this.point(parts.flat()[0]);
      return;
    }
    const row = parts.findIndex((others) => others.includes(current));
    const next = down ? nearest(parts[row + down] || [], ({ x }) => Math.abs(x - current.x)) :
      parts[row][parts[row].indexOf(current) + across];
    this.point(next || current);
    this.outline.scrollIntoView({ block: 'nearest' });
  }
}

/**
 * @param {Part[]} parts
 * @param {(part: Part) => number} away
 * @returns {Part | undefined}
 */
function nearest(parts, away) {
  return parts.reduce((best, part) => away(part) < away(best) ? part : best, parts[0]);
}
