import { Chart } from './chart.js';
import { element } from './dom.js';
import { sweepChart, sweptAxis } from './sweep.js';
import { alignCurves } from './table.js';
import { formatNumber, formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Curve} Curve
 * @typedef {import('./data.js').GroupChart} GroupChart
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./types.js').ChartSpec} ChartSpec
 */

/**
 * Draws the distribution of completion times for the chosen group.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws it again
 */
export function startCompletion({ schemes, groups = [] }, shown) {
  element('#completion').hidden = groups.length === 0;
  if (groups.length === 0) {
    return () => {};
  }
  const choice = /** @type {HTMLSelectElement} */ (element('#group'));
  const tail = /** @type {HTMLInputElement} */ (element('#tail'));
  const rank = /** @type {HTMLSelectElement} */ (element('#rank'));
  groups.forEach(({ name }, i) => {
    if (i >= choice.length || choice.options[i].value !== name) {
      choice.options[i] = new Option(name, name);
    }
  });
  choice.length = groups.length;
  /** @type {Chart[]} */
  let charts = [];

  function draw() {
    const group = groups[choice.selectedIndex];
    const title = `Completion times of the flows of ${group.name}`;
    const missing = schemes.flatMap(({ name }, i) => group.missing[i] ? [`${formatNumber(group.missing[i], 15)} on ${name}`] : []);
    const note = missing.length ? `Flows that did not complete: ${missing.join(', ')}.` : '';
    [element('#completion h3').textContent, element('#missing').textContent] = [title, note];
    /** @type {Chart} */
    const chart = new Chart(element('#completion figure'), schemes, shown, {
      title,
      note: `Further left is quicker. ${note}`,
      ...distribution(group.curves, tail.checked),
      step: 1,
      resting: {
        label: 'Slowest completed',
        value(column) {
          const { x } = group.curves[column];
          return x ? formatQuantity(x[x.length - 1], 'ns') : 'none';
        },
      },
      onZoom: (view) => chart.show(view),
    });
    charts = [chart, ...slowdownChart(group, rank.value === 'p99' ? 'p99' : 'median', schemes, shown)];
  }

  choice.onchange = tail.onchange = rank.onchange = () => {
    charts.forEach((chart) => chart.destroy());
    draw();
  };
  draw();
  return () => charts.forEach((chart) => chart.refresh());
}

/**
 * Draws slowdown by size, if the group has flows of several orders of size.
 * @param {GroupChart} group
 * @param {'median' | 'p99'} rank
 * @param {Scheme[]} schemes
 * @param {boolean[]} shown
 * @returns {Chart[]}
 */
function slowdownChart({ name, bySize }, rank, schemes, shown) {
  const figure = element('#by-size');
  const sizes = [...new Set(bySize.flat().map(({ upTo }) => upTo))].sort((a, b) => a - b);
  figure.hidden = sizes.length < 2;
  if (figure.hidden) {
    return [];
  }
  const rows = sizes.map((size) => bySize.map((classes) => {
    const found = classes.find(({ upTo }) => upTo === size);
    return { mean: found ? found[rank] : null, low: null, high: null };
  }));
  const axis = sweptAxis({ name: 'Flow size, up to', labels: sizes.map((size) => formatQuantity(size, 'B')), numbers: sizes });
  const y = { title: `Slowdown, ${rank}`, unit: '×', log: true };
  /** @type {Chart} */
  const chart = sweepChart(figure, rows, y, {
    title: `Slowdown of ${name} by flow size, ${rank}`, note: 'Completion time over the time that the flow would take alone.',
    schemes, shown, axis, onZoom: (view) => chart.show(view),
  });
  return [chart];
}

/**
 * The CDF, or for the tail its complement on a logarithmic axis.
 * @param {Curve[]} curves
 * @param {boolean} tail
 * @returns {Pick<ChartSpec, 'table' | 'x' | 'y' | 'whole' | 'height'>}
 */
function distribution(curves, tail) {
  const times = curves.flatMap(({ x }) => x ? [x[0], x[x.length - 1]] : []);
  const [quickest, slowest] = times.length ? [Math.min(...times), Math.max(...times)] : [1, 1];
  // On a linear axis, one scheme's far slower flow, or one flow's, would press all others to the left.
  const outlier = slowest > 5 * Math.min(...curves.flatMap(({ x, y = [] }) => x ? x[y.findIndex((share) => share >= 0.9)] || slowest : []));
  const log = quickest > 0 && (outlier || slowest / quickest > 30);
  const whole = log ? { min: quickest / 1.2, max: slowest * 1.2 } : { min: 0, max: slowest * 1.05 || 1 };
  const table = alignCurves(curves, [whole.min, whole.max], (x, y, next, at) => {
    const last = x[next] === at ? next : next - 1;
    const share = last < 0 ? 0 : y[last];
    return 100 * (tail ? 1 - share : share);
  });
  const x = { title: 'Completion time', unit: 'ns', log };
  if (!tail) {
    return { table, whole, x, y: { title: 'Flows completed', unit: '%' }, height: { min: 0, max: 101 } };
  }
  const rarest = table.columns.flat().reduce((/** @type {number} */ least, share) => share ? Math.min(least, share) : least, 100);
  return { table, whole, x, y: { title: 'Flows that took longer', unit: '%', log: true }, height: { min: rarest / 2, max: 110 } };
}
