/**
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').PathShape} PathShape
 * @typedef {import('./types.js').Point} Point
 * @typedef {import('./types.js').TextShape} TextShape
 */

export const paperFont = 'Helvetica, Arial, \'Liberation Sans\', sans-serif';

/**
 * Red, green, blue and alpha, from 0 to 255, of a colour in hexadecimal.
 * @param {string} colour
 */
export function channels(colour) {
  const digits = colour.length === 4 ? colour.slice(1).replace(/./g, '$&$&') : colour.slice(1);
  return [0, 2, 4, 6].map((i) => parseInt(digits.slice(i, i + 2) || 'ff', 16));
}

/** Takes the calls that the page makes on a canvas, and keeps them as vector shapes. */
export class Sketch {
  constructor() {
    this.width = 720;
    this.height = 300;
    /** Where the sheet begins. A figure is drawn from 0 down to height, and its heading above that. */
    this.top = 0;
    /** @type {(PathShape | TextShape)[]} */
    this.shapes = [];
    /** @type {Point[][]} */
    this.lines = [];
    /** @type {object[]} */
    this.saved = [];
    this.fillStyle = this.strokeStyle = '#000000';
    this.lineWidth = 1;
    this.font = '12px sans-serif';
    this.textAlign = 'left';
    this.textBaseline = 'alphabetic';
    /** @type {number[]} */
    this.dash = [];
    /** @type {Box | null} */
    this.window = null;
    this.ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
  }

  save() {
    const { fillStyle, strokeStyle, lineWidth, font, textAlign, textBaseline, dash, window } = this;
    this.saved.push({ fillStyle, strokeStyle, lineWidth, font, textAlign, textBaseline, dash, window });
  }

  restore() {
    Object.assign(this, this.saved.pop());
  }

  /** @param {number[]} dash */
  setLineDash(dash) {
    this.dash = dash;
  }

  beginPath() {
    this.lines = [];
  }

  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    this.lines.push([{ x, y }]);
  }

  /** @param {number} x @param {number} y */
  lineTo(x, y) {
    this.lines[this.lines.length - 1].push({ x, y });
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) {
    this.lines.push([{ x, y }, { x: x + width, y }, { x: x + width, y: y + height }, { x, y: y + height }, { x, y }]);
  }

  /** @param {number} x @param {number} y @param {number} radius @param {number} from @param {number} to */
  arc(x, y, radius, from, to) {
    const sides = 32;
    const angles = Array.from({ length: sides + 1 }, (_, i) => from + (to - from) * i / sides);
    this.lines.push(angles.map((angle) => ({ x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) })));
  }

  /** Clips to the path, which must be one rectangle. */
  clip() {
    const [{ x, y }, , corner] = this.lines[0];
    this.window = { x, y, width: corner.x - x, height: corner.y - y };
  }

  stroke() {
    const { lines, dash } = this;
    this.shapes.push({ lines, colour: this.strokeStyle, filled: false, width: this.lineWidth, dash, clip: this.window });
  }

  fill() {
    this.shapes.push({ lines: this.lines, colour: this.fillStyle, filled: true, width: 0, dash: [], clip: this.window });
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  fillRect(x, y, width, height) {
    this.beginPath();
    this.rect(x, y, width, height);
    this.fill();
  }

  face() {
    return { size: parseFloat(this.font.replace(/^.*?(?=[\d.]+px)/, '')), bold: /^(bold|[6-9]00) /.test(this.font) };
  }

  /** @param {string} text */
  measureText(text) {
    const { size, bold } = this.face();
    this.ruler.font = `${bold ? 'bold ' : ''}${size}px ${paperFont}`;
    return this.ruler.measureText(text);
  }

  /** @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    this.write(text, { x, y }, false);
  }

  /** @param {string} words @param {Point} at @param {boolean} upward */
  write(words, { x, y }, upward) {
    // The standard fonts of a PDF have no arrow.
    const text = words.replace(/→/g, 'to');
    const { size, bold } = this.face();
    const drop = /** @type {Record<string, number>} */ ({ top: 0.8, middle: 0.35, bottom: -0.2 })[this.textBaseline] || 0;
    const anchor = ['left', 'center', 'right'].indexOf(this.textAlign) / 2;
    const { width } = this.measureText(text);
    this.shapes.push({ text, x, y: y + drop * size, size, bold, anchor, upward, colour: this.fillStyle, width });
  }
}
