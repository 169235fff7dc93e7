import { movedView } from './axis.js';
import { drawTracks } from './ranks.js';
import { barName, jobTracks } from './tracks.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Job} Job
 * @typedef {import('./data.js').State} State
 * @typedef {import('./drawing.js').Drawing} Drawing
 * @typedef {import('./types.js').Bar} Bar
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 */

/** The timeline of a job, which zooms as the charts do. */
export class JobTimeline {
  /**
   * @param {Drawing} drawing
   * @param {State[]} states
   */
  constructor(drawing, states) {
    this.drawing = drawing;
    this.states = states;
    /** @type {Job | null} */
    this.job = null;
    this.whole = this.view = { min: 0, max: 1 };
    /** Where on the canvas the view lies. */
    this.axis = { left: 0, width: 1 };
    const { canvas } = drawing;
    canvas.ondblclick = () => this.move({ factor: Infinity });
    canvas.addEventListener('keydown', (event) => this.press(event));
    canvas.onpointerdown = (event) => event.button === 0 && this.drag(event);
  }

  /**
   * @param {string} title
   * @param {Job} job
   * @param {(flow: number) => (() => void) | undefined} actionFor what choosing a flow does
   */
  show(title, job, actionFor) {
    const { states } = this;
    const tracks = jobTracks(job);
    const all = [tracks.path, ...tracks.ranks];
    if (job !== this.job) {
      const bars = all.flatMap((track) => track.bars);
      const min = bars.reduce((least, { start }) => Math.min(least, start), bars.length ? Infinity : 0);
      this.whole = this.view = { min, max: bars.reduce((most, { end }) => Math.max(most, end), min + 1) };
      this.job = job;
    }
    const describe = (/** @type {Bar} */ bar) => {
      const [start, end, lost] = [bar.start, bar.end, bar.lost].map((time, i) => formatQuantity(time, 'ns', i < 2 ? 6 : 4));
      return `${bar.host}, ${barName(bar)}: ${start} to ${end}${bar.lost > 0 ? `, lost ${lost}, mostly ${states[bar.state].label}` : ''}`;
    };
    this.drawing.show({
      title,
      note: 'A bar is a flow that the host sent. Its coloured part is as long as the time that it lost.' +
        (tracks.ranks.length < job.rankCount ? ` These are the ${tracks.ranks.length} of ${job.rankCount} hosts that lost the most.` : ''),
      rows: () => [
        ['row', 'host', 'flow', 'flows', 'start_ns', 'end_ns', 'lost_ns', 'state'],
        ...all.flatMap(({ name, bars }) => bars.map(({ host, flow, flows, start, end, lost, state }) =>
          [name, host, flow, flows, start, end, lost, states[state].key])),
      ],
      draw: (pen, width) => {
        const { height, axis, rows } = drawTracks(pen, width, { ...tracks, states, view: this.view });
        if (pen instanceof CanvasRenderingContext2D) {
          this.axis = axis;
        }
        const parts = rows.map((row) => row.map(({ bar, box }) => ({ ...box, text: () => describe(bar), choose: actionFor(bar.flow) })));
        return { height, parts };
      },
    });
  }

  /** @param {number} x on the canvas */
  timeAt(x) {
    const { view: { min, max }, axis: { left, width } } = this;
    return min + (max - min) * Math.min(Math.max((x - left) / width, 0), 1);
  }

  /**
   * @param {{factor?: number, shift?: number, about?: number}} change
   * @param {import('./types.js').Span} [from]
   */
  move(change, from = this.view) {
    this.view = movedView(/** @type {ChartSpec} */ ({ whole: this.whole, x: {} }), from, change);
    this.drawing.paint();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const factor = /** @type {Record<string, number>} */ ({ '+': 0.5, '=': 0.5, '-': 2, '0': Infinity })[event.key];
    const part = this.drawing.current;
    if (factor && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      this.move({ factor, about: part && this.timeAt(part.x + part.width / 2) });
    }
  }

  /** @param {PointerEvent} pressed */
  drag({ offsetX: from, pointerId }) {
    const { canvas } = this.drawing;
    const range = (/** @type {PointerEvent} */ { offsetX }) => Math.abs(offsetX - from) < 4 ? undefined :
      { x: Math.min(from, offsetX), y: 0, width: Math.abs(offsetX - from), height: canvas.clientHeight };
    canvas.setPointerCapture(pointerId);
    canvas.onpointermove = (event) => this.drawing.frame(range(event), 'range');
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = canvas.onpointerup = null;
    };
    canvas.onpointerup = (event) => {
      const box = range(event);
      if (box) {
        // The click that ends a drag chooses nothing.
        window.addEventListener('click', (click) => click.stopPropagation(), { capture: true, once: true });
        this.move({}, { min: this.timeAt(box.x), max: this.timeAt(box.x + box.width) });
      }
    };
  }
}
