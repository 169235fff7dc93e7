import { element } from './dom.js';
import { Panel } from './panel.js';
import { Replay, Topology } from './replay.js';
import { followTime, timeChart, timeCharts, timeInView } from './timelines.js';
import { formatQuantity } from './units.js';

/** @typedef {import('./data.js').Charts} Charts */

/** What the user chose in the fabric. It outlives the data of a live page. */
const player = {
  /** @type {number | null} the moment shown; Infinity follows a live lab */
  at: null,
  portName: '',
  /** The timer that plays, or 0. */
  timer: 0,
  advance() {},
  /** @type {(name: string) => void} */
  choose() {},
};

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
  const panels = replays.map((replay, i) => new Panel(/** @type {HTMLElement} */ (figures[i]), schemes[i], replay, choose));
  const slider = /** @type {HTMLInputElement} */ (element('#moment'));
  const measure = /** @type {HTMLSelectElement} */ (element('#port-measure'));
  const moments = [...new Set(replays.flatMap(({ ends }) => ends))].sort((a, b) => a - b);
  const deepest = replays.map((replay) => replay.deepest()).reduce((a, b) => b.bytes > a.bytes ? b : a);
  const firstEnd = Math.min(...replays.flatMap(({ ends }) => ends.slice(-1)));
  // The page opens on a moment at which every scheme has something to show.
  const opening = deepest.at <= firstEnd ? deepest.at : firstEnd / 2;
  const portName = () => player.portName || deepest.portName;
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
    panels.forEach((panel) => panel.show(at, portName()));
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

  /** @param {boolean} playing */
  function play(playing) {
    const [wholeMs, quickestMs, slowestMs] = [12000, 40, 400];
    clearInterval(player.timer);
    player.timer = playing ? setInterval(() => player.advance(), Math.min(Math.max(wholeMs / stops.length, quickestMs), slowestMs)) : 0;
    element('#play').textContent = playing ? 'Stop' : 'Play';
    if (playing && slider.value === slider.max) {
      seek(stops[0] || 0);
    }
  }

  if (live && player.at === null) {
    player.at = Infinity;
  }
  player.choose = choose;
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
