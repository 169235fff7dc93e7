import { element } from './dom.js';
import { Panel } from './panel.js';
import { Replay, Topology } from './replay.js';
import { followTime, timeChart, timeCharts, timeInView } from './timelines.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./types.js').Present} Present
 * @typedef {{onLink(link: number): void, onNode(node: number): void, onEnter(): void}} Picker
 */

/** What the user chose in the fabric. It outlives the data of a live page. */
const player = {
  /** @type {number | null} the moment shown; Infinity follows a live lab */
  at: null,
  portName: '',
  node: -1,
  /** @type {Present | null} */
  present: null,
  /** @type {Picker | null} */
  picker: null,
  /** The timer that plays, or 0. */
  timer: 0,
  advance() {},
  /** @type {(name: string) => void} */
  choose() {},
  /** @type {(link: number, node: number) => void} */
  mark() {},
  draw() {},
};

/**
 * Tells the fabric of a live lab what its samples do not: they end with the latest traffic, and faults come and go after that.
 * @param {Present} present
 */
export function showPresent(present) {
  player.present = present;
  player.draw();
}

/** Has the fabric follow a live lab again. */
export function toPresent() {
  player.at = Infinity;
  player.draw();
}

/**
 * Lets the user pick nodes too, and tells of what is picked.
 * @param {Picker} picker
 */
export function onFabricPick(picker) {
  player.picker = picker;
}

/**
 * Marks a link or a node that was chosen elsewhere.
 * @param {number} link or -1
 * @param {number} node or -1
 */
export function markTarget(link, node) {
  player.mark(link, node);
}

/**
 * Goes to the chart of a port.
 * @param {string} name
 * @param {string} measure
 */
export function showPort(name, measure) {
  /** @type {HTMLSelectElement} */ (element('#port-measure')).value = measure;
  player.choose(name);
  element('#port').scrollIntoView({ block: 'nearest' });
}

/**
 * Draws the fabric of each scheme, the slider that replays them and the chosen port's chart.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws them again
 */
export function startFabric(data, shown) {
  const { schemes, fabrics = [], replays: recorded = [], live } = data;
  if (recorded.length === 0) {
    return () => {};
  }
  const topologies = fabrics.map((fabric) => new Topology(fabric));
  const replays = recorded.map((replay) => new Replay(replay, topologies[replay.fabric]));
  const figures = document.querySelectorAll('.fabrics figure');
  const panels = replays.map((replay, i) => new Panel(/** @type {HTMLElement} */ (figures[i]), schemes[i], replay, {
    onPort: pickPort, onNode: pickNode, onEnter: () => player.picker && player.picker.onEnter(),
  }));
  const slider = /** @type {HTMLInputElement} */ (element('#moment'));
  const measure = /** @type {HTMLSelectElement} */ (element('#port-measure'));
  const moments = [...new Set(replays.flatMap(({ ends }) => ends))].sort((a, b) => a - b);
  const deepest = replays.map((replay) => replay.deepest()).reduce((a, b) => b.bytes > a.bytes ? b : a);
  const firstEnd = Math.min(...replays.flatMap(({ ends }) => ends.slice(-1)));
  // The page opens on a moment at which every scheme has something to show.
  const opening = deepest.at <= firstEnd ? deepest.at : firstEnd / 2;
  const portName = () => player.portName || deepest.portName;
  // On a live page, Play would pass for resuming the lab.
  const playLabel = live ? 'Replay' : 'Play';
  /** The slider's stops: the ends of the samples that reach into view. */
  let stops = moments;

  function draw() {
    const wanted = player.at === null ? opening : player.at;
    const found = stops.findIndex((stop) => stop >= wanted);
    const place = found < 0 ? stops.length - 1 : found;
    const at = stops[place] || 0;
    slider.max = String(Math.max(stops.length - 1, 0));
    slider.value = String(place);
    slider.setAttribute('aria-valuetext', element('#clock').textContent = formatQuantity(at, 'ns', 6));
    panels.forEach((panel, i) => panel.figure.hidden = !shown[i]);
    // Where a mark says what would be broken, only the user sets it.
    const marked = { portName: player.present ? player.portName : portName(), node: player.node };
    const present = player.at === Infinity ? player.present : null;
    panels.forEach((panel, i) => panel.show(at, marked, present, present ? present.loads[i] : undefined));
    if (live) {
      element('#now').setAttribute('aria-pressed', String(player.at === Infinity));
    }
    timeCharts().forEach((chart) => chart.mark(at));
  }

  /** @param {number} at */
  function seek(at) {
    player.at = live && at === moments[moments.length - 1] ? Infinity : at;
    draw();
  }

  function fitStops() {
    const { min, max } = timeInView();
    stops = moments.filter((end, i) => end > min && (moments[i - 1] || 0) < max);
    draw();
  }

  function drawPort() {
    const what = /** @type {'queue' | 'load' | 'paused'} */ (measure.value);
    element('#port h3').textContent = `Port ${portName()}`;
    const curves = replays.map((replay) => replay.curve(portName(), what));
    const title = `${measure.selectedOptions[0].text} of ${portName()}`;
    return timeChart(element('#port'), { title, help: '', unit: what === 'queue' ? 'B' : '%', curves }, data, shown);
  }
  let chart = drawPort();

  /** @param {string} name */
  function choose(name) {
    player.portName = name;
    chart = drawPort();
    draw();
  }

  /** @param {string} name */
  function pickPort(name) {
    player.node = -1;
    choose(name);
    if (player.picker) {
      player.picker.onLink(topologies[0].portNames.indexOf(name) >> 1);
    }
  }

  /** @param {number} node */
  function pickNode(node) {
    if (player.picker) {
      player.mark(-1, node);
      player.picker.onNode(node);
    }
    return player.picker !== null;
  }

  /** @param {boolean} playing */
  function play(playing) {
    const [wholeMs, quickestMs, slowestMs] = [12000, 40, 400];
    clearInterval(player.timer);
    player.timer = playing ? setInterval(() => player.advance(), Math.min(Math.max(wholeMs / stops.length, quickestMs), slowestMs)) : 0;
    element('#play').textContent = playing ? 'Stop' : playLabel;
    if (playing && slider.value === slider.max) {
      seek(stops[0] || 0);
    }
  }

  if (live && player.at === null) {
    player.at = Infinity;
  }
  if (live) {
    element('#now').onclick = () => {
      play(false);
      toPresent();
    };
  }
  player.choose = choose;
  player.draw = draw;
  player.mark = (link, node) => {
    player.node = node;
    choose(topologies[0].portNames[2 * link] || '');
  };
  player.advance = () => slider.value === slider.max ? play(false) : seek(stops[slider.valueAsNumber + 1]);
  element('#play').onclick = () => play(!player.timer);
  slider.oninput = () => seek(stops[slider.valueAsNumber] || 0);
  measure.onchange = () => choose(player.portName);
  window.onresize = draw;
  followTime({ onZoom: fitStops, onPick: seek });
  fitStops();
  return () => {
    chart.refresh();
    draw();
  };
}
