import { Chart } from './chart.js';
import { element } from './dom.js';
import { drawEstimates, drawParity, formatEstimate, heightFor } from './estimates.js';
import { estimateRows } from './export.js';
import { markOf, parityMark } from './legend.js';
import { topOfBulk } from './outliers.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').SweptKey} SweptKey
 * @typedef {import('./types.js').Axis} Axis
 * @typedef {import('./types.js').Span} Span
 */

/**
 * @typedef {object} Setting
 * @property {string} title
 * @property {string} note
 * @property {Scheme[]} schemes
 * @property {boolean[]} shown
 * @property {ReturnType<typeof sweptAxis>} axis
 * @property {(view: Span) => void} onZoom
 * @property {number} [baseline] is given for a chart of ratios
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
      const greatest = Math.max(...means);
      logarithmic.checked = !logarithmic.disabled && (greatest / Math.min(...means) >= logarithmicFrom.y || topOfBulk(means) < greatest);
    }
    charts.forEach((chart) => chart.destroy());
    const common = { schemes, shown, axis, onZoom: (/** @type {Span} */ view) => charts.forEach((chart) => chart.show(view)) };
    const name = measure.title || measure.name;
    const across = over < 0 ? '' : `, by ${inSentence(axis.x.title)}`;
    const fixed = keys.flatMap((key, k) => k === over ? [] : `${key.title || key.name}: ${key.labels[filters[k].selectedIndex]}.`);
    const plot = (/** @type {string} */ selector, /** @type {Estimate[][]} */ all, /** @type {Axis} */ y, /** @type {Setting} */ own) => {
      const figure = element(selector);
      const note = [...fixed, own.note].join(' ');
      [element('h3', figure).textContent, element('figcaption .note', figure).textContent] = [own.title, note];
      return sweepChart(figure, along(all), y, { ...own, note });
    };
    charts = [plot('#means', measure.values, { title: name, unit: measure.unit, log: logarithmic.checked }, {
      ...common, title: name + across, note: 'Means over the seeds, with 95% intervals.',
    })];
    if (schemes.length > 1) {
      charts.push(plot('#ratios', measure.ratios, { title: 'Ratio', unit: '×', log: true }, {
        ...common, baseline, title: `${name} against ${schemes[baseline].name}${across}`,
        note: 'Ratios paired by seed. A 95% interval that crosses the line at 1× is no significant difference.',
      }));
    }
  }

  // The curves open on the point at which the faults cost most.
  const costs = (measures[0].slowdowns || []).map((row) => Math.max(...row.map(({ mean }) => Math.abs(Math.log(mean || 1)))));
  const costliest = costs.reduce((worst, cost, p) => cost > costs[worst] ? p : worst, 0);
  filters.forEach((filter, k) => filter.selectedIndex = points[costliest][k]);
  [measureChoice, axisChoice, ...filters].forEach((choice) => choice.addEventListener('change', () => draw(true)));
  logarithmic.onchange = () => draw(false);
  draw(true);
  return () => charts.forEach((chart) => chart.refresh());
}

/**
 * A title within a sentence. An abbreviation keeps its capitals.
 * @param {string} title
 */
function inSentence(title) {
  return title.replace(/^\p{Lu}(?=\p{Ll})/u, (capital) => capital.toLowerCase());
}

/**
 * Places a key's values: as numbers, on a logarithmic axis if they lie more evenly
 * there, or else as categories. order lists their indices from left to right.
 * @param {SweptKey} key
 */
export function sweptAxis({ name, title, labels, numbers = [] }) {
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
    x: { title: title || name, unit: joined && evenly ? 'not to scale' : '', log, ticks },
  };
}

/**
 * @param {HTMLElement} figure
 * @param {Estimate[][]} rows by tick, then by scheme
 * @param {Axis} y
 * @param {Setting} setting
 */
export function sweepChart(figure, rows, y, { title, note, schemes, shown, axis: { x, whole, joined }, onZoom, baseline }) {
  const drawn = () => schemes.flatMap((_, i) => shown[i] && i !== baseline ? [i] : []);
  const parity = baseline === undefined ? [] : [1];
  const mark = (/** @type {number} */ i) => i === baseline ? parityMark : markOf(schemes[i], i, { line: joined, marker: true });
  const gaps = schemes.flatMap(({ name }, i) => {
    const labels = x.ticks.filter((_, t) => rows[t][i].mean === null).map(({ label }) => label);
    return labels.length && i !== baseline ? [`${name} at ${labels.join(', ')}`] : [];
  });
  const missing = gaps.length ? `No ${parity.length ? 'ratio' : 'figure'} for ${gaps.join('; ')}.` : '';
  element('.gaps', figure).textContent = missing;
  const hollow = rows.some((row) => row.some((estimate) => estimate.mean !== null && estimate.note));

  return new Chart(figure, schemes, shown, {
    title,
    note: [note, hollow ? 'A hollow marker lacks some seeds.' : '', missing].join(' '),
    mark,
    rows: () => estimateRows(rows, x, y, drawn().map((column) => ({ column, name: schemes[column].name }))),
    table: { x: x.ticks.map(({ at }) => at), columns: schemes.map((_, i) => rows.map((row) => row[i].mean)) },
    x,
    y,
    whole,
    step: 0,
    link: 'sweep',
    height: (all) => heightFor(drawn().flatMap((i) => rows.map((row) => row[i])), { log: Boolean(y.log), all, including: parity }),
    resting: { label: 'Schemes', value: (column) => column === baseline ? '1×' : '' },
    reading: (column, index) => column === baseline ? '1×' : formatEstimate(rows[index][column], y.unit),
    underlay(plot) {
      parity.forEach(() => drawParity(plot));
      drawn().forEach((i, place, all) => {
        // Joined points must keep within the axis's margins, and others within their category.
        const room = plot.over.clientWidth * Math.min(joined ? 0.09 : 1, 0.7 / rows.length);
        const spacing = Math.min(joined ? 9 : 20, room / all.length);
        const points = rows.map((row, t) => ({ at: x.ticks[t].at, estimate: row[i] }));
        drawEstimates(plot, mark(i), points, (place - (all.length - 1) / 2) * spacing);
      });
    },
    onZoom,
  });
}
