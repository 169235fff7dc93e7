import { Chart } from './chart.js';
import { element } from './dom.js';
import { drawEstimates, drawParity, formatEstimate, heightFor } from './estimates.js';
import { estimateRows } from './export.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').SweptKey} SweptKey
 * @typedef {import('./types.js').Axis} Axis
 * @typedef {import('./types.js').Span} Span
 */

/** The ratio of greatest to least from which a logarithmic axis suits. */
const logarithmicFrom = { x: 8, y: 30 };

/**
 * Draws a campaign's means and paired ratios over the chosen key.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws them again
 */
export function startSweep({ schemes, sweep }, shown) {
  if (!sweep || !sweep.measures) {
    element('#curves').hidden = true;
    return () => {};
  }
  const { keys = [], points, measures, baseline } = sweep;
  const selectIn = (/** @type {string} */ selector) =>
    Array.from(document.querySelectorAll(selector), (e) => /** @type {HTMLSelectElement} */ (e));
  const [measureChoice, axisChoice] = selectIn('#measure, #axis');
  const filters = selectIn('.filter select');
  const logarithmic = /** @type {HTMLInputElement} */ (element('#logarithmic'));
  /** @type {Chart[]} */
  let charts = [];
  const absent = schemes.map(() => ({ mean: null, low: null, high: null }));

  /** @param {boolean} suitScale whether to choose the y scale anew */
  function draw(suitScale) {
    const measure = measures[measureChoice.selectedIndex];
    const over = axisChoice.selectedIndex;
    document.querySelectorAll('.filter').forEach((filter, k) => filter.toggleAttribute('hidden', k === over));
    const chosen = points.flatMap((point, p) => point.every((value, k) => k === over || value === filters[k].selectedIndex) ? [p] : []);
    const axis = sweptAxis(keys[over] || { name: '', labels: ['the only point'] });
    const along = (/** @type {Estimate[][]} */ all) =>
      axis.order.map((value) => all[Number(chosen.find((p) => over < 0 || points[p][over] === value))] || absent);

    const means = along(measure.values).flat().flatMap(({ mean }) => mean === null ? [] : [mean]);
    logarithmic.disabled = means.some((mean) => mean <= 0);
    if (suitScale || logarithmic.disabled) {
      logarithmic.checked = !logarithmic.disabled && Math.max(...means) / Math.min(...means) >= logarithmicFrom.y;
    }
    charts.forEach((chart) => chart.destroy());
    const common = { schemes, shown, axis, onZoom: (/** @type {Span} */ view) => charts.forEach((chart) => chart.show(view)) };
    const meanAxis = { title: measure.name, unit: measure.unit, log: logarithmic.checked };
    charts = [sweepChart(element('#means'), along(measure.values), meanAxis, common)];
    if (schemes.length > 1) {
      const ratioAxis = { title: 'Ratio', unit: '×', log: true };
      charts.push(sweepChart(element('#ratios'), along(measure.ratios), ratioAxis, { ...common, baseline }));
    }
  }

  [measureChoice, axisChoice, ...filters].forEach((choice) => choice.addEventListener('change', () => draw(true)));
  logarithmic.onchange = () => draw(false);
  draw(true);
  return () => charts.forEach((chart) => chart.refresh());
}

/**
 * Places a key's values: as numbers, on a logarithmic axis if they lie more evenly
 * there, or else as categories. order lists their indices from left to right.
 * @param {SweptKey} key
 */
export function sweptAxis({ name, labels, numbers = [] }) {
  const order = labels.map((_, i) => i);
  const joined = numbers.length > 1;
  if (joined) {
    order.sort((a, b) => numbers[a] - numbers[b]);
  }
  const sorted = order.map((i) => numbers[i]);
  const widestGap = (/** @type {number[]} */ at) => Math.max(...at.slice(1).map((x, i) => x - at[i])) / (at[at.length - 1] - at[0]);
  const positive = sorted.filter((value) => value > 0);
  const wide = positive[positive.length - 1] / positive[0] >= logarithmicFrom.x;
  const suitsLog = joined && wide && widestGap(positive.map(Math.log)) <= widestGap(positive);
  const log = suitsLog && sorted[0] > 0;
  // Zero has no place on a logarithmic axis, so such values stand evenly spaced.
  const evenly = !joined || (suitsLog && !log);
  const at = evenly ? order.map((_, i) => i) : sorted;
  const [first, last] = [at[0], at[at.length - 1]];
  const margin = log ? (last / first) ** 0.06 : joined ? (last - first) * 0.06 : 0.5;
  const ticks = order.map((value, i) => ({ at: at[i], label: labels[value] }));
  return {
    order,
    joined,
    whole: log ? { min: first / margin, max: last * margin } : { min: first - margin, max: last + margin },
    x: { title: name, unit: joined && evenly ? 'not to scale' : '', log, ticks },
  };
}

/**
 * @param {HTMLElement} figure
 * @param {Estimate[][]} rows by tick, then by scheme
 * @param {Axis} y
 * @param {{schemes: Scheme[], shown: boolean[], axis: ReturnType<typeof sweptAxis>, onZoom(view: Span): void, baseline?: number}} setting
 *   baseline is given for a chart of ratios
 */
export function sweepChart(figure, rows, y, { schemes, shown, axis: { x, whole, joined }, onZoom, baseline }) {
  const drawn = () => schemes.flatMap((_, i) => shown[i] && i !== baseline ? [i] : []);
  const parity = baseline === undefined ? [] : [{ mean: 1, low: null, high: null }];
  const gaps = schemes.flatMap(({ name }, i) => {
    const labels = x.ticks.filter((_, t) => rows[t][i].mean === null).map(({ label }) => label);
    return labels.length && i !== baseline ? [`${name} at ${labels.join(', ')}`] : [];
  });
  element('.gaps', figure).textContent = gaps.length ? `No ${parity.length ? 'ratio' : 'figure'} for ${gaps.join('; ')}.` : '';

  return new Chart(figure, schemes, shown, {
    title: `${y.title} by ${x.title}`,
    rows: () => estimateRows(rows, x, y, drawn().map((column) => ({ column, name: schemes[column].name }))),
    table: { x: x.ticks.map(({ at }) => at), columns: schemes.map((_, i) => rows.map((row) => row[i].mean)) },
    x,
    y,
    whole,
    step: 0,
    link: 'sweep',
    height: () => heightFor([...parity, ...drawn().flatMap((i) => rows.map((row) => row[i]))], Boolean(y.log)),
    resting: { label: 'Schemes', value: (column) => column === baseline ? '1×' : '' },
    reading: (column, index) => column === baseline ? '1×' : formatEstimate(rows[index][column], y.unit),
    underlay(plot) {
      parity.forEach(() => drawParity(plot));
      drawn().forEach((i, place, all) => drawEstimates(plot, schemes[i], rows.map((row, t) => ({ at: x.ticks[t].at, estimate: row[i] })), {
        joined,
        offset: (place - (all.length - 1) / 2) * Math.min(joined ? 5 : 16, plot.over.clientWidth / rows.length / all.length / 2),
      }));
    },
    onZoom,
  });
}
