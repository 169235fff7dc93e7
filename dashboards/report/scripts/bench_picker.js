import { arrange, element } from './dom.js';
import { layOut } from './layout.js';
import { Topology } from './replay.js';

/**
 * @typedef {import('./bench.js').CheckedFabric} CheckedFabric
 * @typedef {import('./bench_form.js').Form} Form
 * @typedef {{key: 'link' | 'node', index: number, name: string}} Target
 */

const mostSuggested = 2000;

/** The draft's fabric, in which a click breaks a link or a switch, or mends it. */
export class Picker {
  /**
   * @param {Form} form
   * @param {() => void} onBreak
   */
  constructor(form, onBreak) {
    this.form = form;
    this.onBreak = onBreak;
    this.canvas = /** @type {HTMLCanvasElement} */ (element('#picker canvas'));
    this.input = /** @type {HTMLInputElement} */ (element('#target'));
    /** @type {CheckedFabric | null} */
    this.fabric = null;
    this.topology = new Topology({});
    /** @type {import('./types.js').Layout | null} */
    this.layout = null;
    this.width = 0;
    this.canvas.onmousemove = (event) => this.paint(this.targetAt(event));
    this.canvas.onmouseleave = () => this.paint();
    this.canvas.onclick = (event) => this.toggle(this.targetAt(event));
    this.input.oninput = () => this.paint(this.named());
    element('#picker form').onsubmit = (event) => {
      event.preventDefault();
      // The lab's own error says what is wrong with a name that the fabric lacks.
      const name = this.input.value.trim();
      this.toggle(this.named() || (name ? { key: name.includes('-') ? 'link' : 'node', index: -1, name } : undefined));
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.paint())).observe(element('#picker'));
  }

  update() {
    const { check, sound } = this.form.lab;
    element('#picker').classList.toggle('stale', !check.lab);
    this.fabric = sound && sound.fabric;
    this.topology = new Topology(this.fabric || {});
    this.layout = null;
    const switches = this.topology.names.filter((_, node) => this.topology.tiers[node] > 0);
    const names = [...switches, ...this.fabric ? this.fabric.linkNames : []];
    arrange(element('#targets'), names.slice(0, mostSuggested).map((name) => new Option(name)));
    this.paint();
  }

  /** @returns {Target | undefined} */
  named() {
    const name = this.input.value.trim();
    const [link, node] = [this.fabric ? this.fabric.linkNames.indexOf(name) : -1, this.topology.names.indexOf(name)];
    if (link >= 0) {
      return { key: 'link', index: link, name };
    }
    return node >= 0 ? { key: 'node', index: node, name } : undefined;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Target | undefined}
   */
  targetAt({ offsetX: x, offsetY: y }) {
    const { layout, fabric, topology } = this;
    if (!layout || !fabric) {
      return undefined;
    }
    const node = layout.nodeAt({ x, y });
    if (node >= 0) {
      return { key: 'node', index: node, name: topology.names[node] };
    }
    const distances = topology.owners.map((_, port) => layout.distance(port, { x, y }));
    const port = distances.reduce((best, distance, other) => distance < distances[best] ? other : best, 0);
    return distances[port] < 10 ? { key: 'link', index: port >> 1, name: fabric.linkNames[port >> 1] } : undefined;
  }

  /**
   * The entry of the lab's faults that takes a target down, or -1.
   * @param {Target} target
   */
  faultOf({ key, index }) {
    const faults = this.fabric && this.form.lab.check.lab ? this.fabric.faults : [];
    return faults.findIndex((fault) => fault.kind === `${key}-down` && (fault[key === 'link' ? 'links' : 'nodes'] || []).includes(index));
  }

  /** @param {Target | undefined} target */
  toggle(target) {
    if (!target) {
      return;
    }
    const fault = this.faultOf(target);
    if (fault >= 0) {
      this.form.edit(this.form.lab.edits(`faults.${fault}`, ''));
    } else {
      this.form.add('faults', { at: '0s', kind: `${target.key}-down`, [target.key]: target.name });
    }
    this.onBreak();
  }

  /** @param {Target} [pointed] */
  paint(pointed) {
    const { canvas, fabric, topology } = this;
    const verb = (/** @type {Target | undefined} */ target) => target && this.faultOf(target) >= 0 ? 'Mend' : 'Break';
    const resting = fabric ? 'Click a link or a switch to break it.' : this.form.lab.sound ? 'It is too large to draw.' : '';
    element('#picker-hint').textContent = pointed ? `${verb(pointed)} ${pointed.name}` : resting;
    element('#break').textContent = verb(this.named());
    canvas.style.cursor = pointed ? 'pointer' : '';
    canvas.hidden = !fabric;
    const [width, pen] = [canvas.clientWidth, canvas.getContext('2d')];
    if (!fabric || !width || !pen) {
      return;
    }
    if (!this.layout || width !== this.width) {
      [this.layout, this.width] = [layOut(topology, width), width];
    }
    canvas.style.height = `${this.layout.height}px`;
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(this.layout.height * devicePixelRatio)];
    pen.scale(devicePixelRatio, devicePixelRatio);
    // What is pointed at is drawn as if it were at line rate.
    const isPointed = (/** @type {number} */ port) =>
      pointed && pointed.index === (pointed.key === 'link' ? port >> 1 : topology.owners[port]);
    const load = Uint8Array.from(topology.owners, (_, port) => isPointed(port) ? 100 : 0);
    const faults = fabric.faults.map((fault) => ({ label: fault.kind, at: 0, until: null, ...fault }));
    this.layout.draw(pen, { load, paused: new Uint8Array(load.length), faults }, -1);
  }
}
