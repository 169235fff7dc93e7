import { element, themeColour } from './dom.js';
import { offerExports } from './export.js';
import { layOut } from './layout.js';
import { drawCross, loadColours } from './pen.js';
import { formatNumber, formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./replay.js').Replay} Replay
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Cell} Cell
 * @typedef {import('./types.js').Present} Present
 */

/** One scheme's fabric at one moment. */
export class Panel {
  /**
   * @param {HTMLElement} figure
   * @param {Scheme} scheme
   * @param {Replay} replay
   * @param {{onPort(name: string): void, onNode(node: number): boolean, onEnter(): void}} listener onNode says if it took the click
   */
  constructor(figure, scheme, replay, { onPort, onNode, onEnter }) {
    this.figure = figure;
    this.replay = replay;
    this.canvas = /** @type {HTMLCanvasElement} */ (element('canvas', figure));
    this.sample = replay.sampleAt(0);
    this.chosen = -1;
    this.carriesOthers = false;
    this.idle = false;
    this.width = 1;
    this.layout = layOut(replay.topology, this.width);
    const choose = (/** @type {number} */ port) => port >= 0 && onPort(replay.topology.portNames[port]);
    const line = element('.port', figure);
    this.canvas.onclick = (event) => {
      const node = this.layout.nodeAt({ x: event.offsetX, y: event.offsetY });
      if (node < 0 || !onNode(node)) {
        choose(this.portAt(event));
      }
    };
    this.canvas.onmousemove = (event) => this.describePort(this.portAt(event));
    this.canvas.onmouseleave = () => this.describePort(-1);
    this.canvas.onfocus = () => line.setAttribute('aria-live', 'polite');
    this.canvas.onblur = () => line.removeAttribute('aria-live');
    this.canvas.onkeydown = (event) => {
      const key = ['ArrowLeft', 'ArrowRight', 'ArrowDown', 'ArrowUp'].indexOf(event.key);
      if (key >= 0 && !event.altKey) {
        event.preventDefault();
        choose(replay.topology.neighbour(Math.max(this.chosen, 0), key % 2 ? 1 : -1, key >= 2));
      } else if (event.key === 'Enter') {
        // Or the same press would go on to whatever gets the focus.
        event.preventDefault();
        onEnter();
      }
    };
    offerExports(figure, { title: `Fabric of ${scheme.name}`, draw: (sketch) => this.sketch(sketch, scheme), rows: () => this.rows() });
  }

  /** @param {MouseEvent} event */
  portAt({ offsetX: x, offsetY: y }) {
    let [nearest, reach] = [-1, 12];
    for (let port = 0; port < this.replay.ports; port++) {
      const distance = this.layout.distance(port, { x, y });
      if (distance < reach) {
        [nearest, reach] = [port, distance];
      }
    }
    return nearest;
  }

  /**
   * @param {number} at
   * @param {{portName: string, node: number}} marked
   * @param {Present | null} present a live lab as it is now, if that is the moment to show
   * @param {import('./types.js').Loads} [loads] its ports, which in real time carry other programs' traffic between episodes
   */
  show(at, { portName, node }, present, loads) {
    const { canvas, replay } = this;
    const width = canvas.clientWidth;
    const pen = canvas.getContext('2d');
    if (!width || !pen) {
      return;
    }
    if (width !== this.width) {
      [this.width, this.layout] = [width, layOut(replay.topology, width)];
    }
    this.sample = replay.sampleAt(present && present.idle ? Infinity : at);
    this.idle = present !== null && this.sample.ended;
    this.carriesOthers = false;
    if (this.idle && loads && loads.load && loads.paused && loads.queue && loads.load.some(Boolean)) {
      const [load, paused] = [Uint8Array.from(loads.load), Uint8Array.from(loads.paused)];
      this.sample = { ...this.sample, ended: false, load, paused, queue: loads.queue };
      this.carriesOthers = true;
    }
    if (present) {
      this.sample.faults = present.faults;
    }
    this.chosen = replay.topology.portNames.indexOf(portName);
    canvas.style.height = `${this.layout.height}px`;
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(this.layout.height * devicePixelRatio)];
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.layout.draw(pen, { ...this.sample, node }, this.chosen);
    this.figure.classList.toggle('ended', this.sample.ended && !this.idle);
    element('.state', this.figure).textContent = this.state();
    this.describePort(-1);
  }

  span() {
    return `${formatQuantity(this.sample.from, 'ns', 6)} to ${formatQuantity(this.sample.to, 'ns', 6)}`;
  }

  state() {
    const { ended, paused, faults, extrapolated } = this.sample;
    const named = faults.length > 2 ? [`${faults.length} faults`] : faults.map(({ label }) => label);
    if (this.idle) {
      return [this.carriesOthers ? 'Traffic of other programs' : 'Idle', ...named].join(' · ');
    }
    if (ended) {
      return this.replay.ends.length ? `Ended at ${formatQuantity(Math.max(...this.replay.ends), 'ns')}` : 'No samples';
    }
    const count = paused.filter(Boolean).length;
    const span = extrapolated ? `${this.span()}, extrapolated` : this.span();
    return [span, `${formatNumber(count, 9)} ${count === 1 ? 'port' : 'ports'} paused`, ...named].join(' · ');
  }

  /** @param {number} pointed the port under the pointer, or -1 for the chosen one */
  describePort(pointed) {
    const port = pointed < 0 ? this.chosen : pointed;
    const { ended, load, paused, queue } = this.sample;
    const name = this.replay.topology.portNames[port] || '';
    const withoutFigures = this.idle ? name : '';
    element('.port', this.figure).textContent = port < 0 || ended ? withoutFigures :
      `${name}: load ${load[port]}%, paused ${paused[port]}%, queue ${formatQuantity(queue[port], 'B')}`;
  }

  /**
   * @param {Sketch} sketch
   * @param {Scheme} scheme
   */
  sketch(sketch, scheme) {
    const layout = layOut(this.replay.topology, sketch.width);
    layout.draw(sketch, this.sample, -1);
    const y = layout.height + 14;
    loadColours().forEach((colour, load) => {
      sketch.fillStyle = colour;
      sketch.fillRect(50 + load, y - 4, 1.5, 8);
    });
    sketch.fillStyle = themeColour('pause');
    sketch.fillRect(210, y - 4, 8, 8);
    drawCross(sketch, { x: 282, y }, 4);
    Object.assign(sketch, { font: '11px sans-serif', textAlign: 'left', textBaseline: 'middle', fillStyle: themeColour('ink') });
    Object.entries({ 'Load 0%': 0, '100%': 156, 'paused': 223, 'fault': 292 }).forEach(([text, x]) => sketch.fillText(text, x, y));
    sketch.fillText(`${scheme.name}: ${this.state()}`, 0, y + 18);
    sketch.height = y + 28;
  }

  /** @returns {Cell[][]} */
  rows() {
    const { names, owners } = this.replay.topology;
    const { ended, from, to, load, paused, queue } = this.sample;
    return [
      ['from', 'to', 'start_ns', 'end_ns', 'load_percent', 'paused_percent', 'peak_queue_bytes'],
      ...(ended ? [] : owners).map((owner, port) =>
        [names[owner], names[owners[port ^ 1]], from, to, load[port], paused[port], queue[port]]),
    ];
  }
}
