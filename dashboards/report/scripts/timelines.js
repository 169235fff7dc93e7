import { Chart, linkedCharts } from './chart.js';
import { element } from './dom.js';
import { drawFaults, faultHeadroom } from './faults.js';
import { shortRuns } from './outliers.js';
import { describeSampling } from './sampling.js';
import { drawSkips } from './skips.js';
import { alignCurves, peakIn } from './table.js';
import { formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Charts} Charts
 * @typedef {import('./data.js').Curve} Curve
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').Timeline} Timeline
 * @typedef {import('./types.js').Span} Span
 */

/** What the charts over lab time share. It outlives the data of a live page. */
const labTime = {
  whole: { min: 0, max: 1 },
  /** @type {Span | null} the part in view, unless that is the whole */
  zoomed: null,
  /** Tells the fabric of a new view. */
  onZoom() {},
  /** @type {(at: number) => void} shows a moment in the fabric */
  onPick() {},
};

/**
 * Has the fabric told when the user zooms the charts or clicks a moment in one.
 * @param {{onZoom(): void, onPick(at: number): void}} listener
 */
export function followTime({ onZoom, onPick }) {
  labTime.onZoom = onZoom;
  labTime.onPick = onPick;
}

export function timeInView() {
  return labTime.zoomed || labTime.whole;
}

export function timeCharts() {
  return linkedCharts('lab-time');
}

/** @param {Span} view */
function zoomTime(view) {
  labTime.zoomed = view === labTime.whole ? null : view;
  timeCharts().forEach((chart) => chart.show(view));
  element('#window').textContent = `${formatQuantity(view.min, 'ns')} to ${formatQuantity(view.max, 'ns')}`;
  labTime.onZoom();
}

/**
 * @param {HTMLElement} figure
 * @param {Timeline} timeline
 * @param {Charts} data
 * @param {boolean[]} shown
 */
export function timeChart(figure, { title, help, unit, curves, skips: own }, { schemes, faults = [], approximation = {} }, shown) {
  const skips = own || approximation.skips || [];
  const legend = [
    faults.length ? `${skips.length ? 'Grey' : 'Shaded'} spans are faults.` : '',
    skips.some(Boolean) ? 'Yellow spans were skipped; the bars along the top say by which run.' : '',
  ];
  const table = alignCurves(curves, [0], (x, y, next) => next < x.length ? y[next] : null);
  const chart = new Chart(figure, schemes, shown, {
    title,
    note: [help, ...legend].filter(Boolean).join(' '),
    table,
    x: { title: 'Lab time', unit: 'ns' },
    y: { title: '', unit },
    whole: labTime.whole,
    step: -1,
    link: 'lab-time',
    resting: {
      label: 'Peak',
      value(column, view) {
        const peak = peakIn(table, column, view);
        if (peak === null) {
          return curves[column].x ? 'ended' : 'not collected';
        }
        return formatQuantity(peak, unit);
      },
    },
    underlay(plot) {
      const runs = schemes.map(({ colour }, i) => ({ colour, skips: skips[i] || [] }));
      drawSkips(plot, runs.filter((run, i) => shown[i] && run.skips.length > 0));
      drawFaults(plot, faults);
    },
    headroom: faultHeadroom(faults),
    onZoom: zoomTime,
    onPick: (at) => labTime.onPick(at),
  });
  if (labTime.zoomed) {
    chart.show(labTime.zoomed);
  }
  return chart;
}

/**
 * Draws the charts over lab time, which zoom together.
 * @param {Charts} data
 * @param {boolean[]} shown
 * @returns {() => void} draws them again
 */
export function startTimelines(data, shown) {
  const { schemes, timelines = [] } = data;
  if (timelines.length === 0) {
    element('#timelines').hidden = true;
    return () => {};
  }
  labTime.whole = { min: 0, max: Math.max(1, ...timelines.flatMap(({ curves }) => curves.flatMap(({ x = [] }) => x.slice(-1)))) };
  const figures = document.querySelectorAll('#timelines figure');
  const charts = timelines.map((timeline, i) => timeChart(/** @type {HTMLElement} */ (figures[i]), timeline, data, shown));

  element('#earlier').onclick = () => charts[0].move({ shift: -0.5 });
  element('#later').onclick = () => charts[0].move({ shift: 0.5 });
  element('#zoom-in').onclick = () => charts[0].move({ factor: 0.5 });
  element('#zoom-out').onclick = () => charts[0].move({ factor: 2 });
  element('#zoom-reset').onclick = () => zoomTime(labTime.whole);
  element('#sampling').textContent = describeSampling(schemes, timelines[0].curves.map(({ x = [0] }) => x[0]));
  if (!data.live) {
    zoomPastLongRuns(schemes, timelines[0].curves);
  }
  zoomTime(timeInView());
  return () => charts.forEach((chart) => chart.refresh());
}

/**
 * Begins with the time that the shorter runs took, if the rest took far longer, and says so.
 * @param {Scheme[]} schemes
 * @param {Curve[]} curves
 */
function zoomPastLongRuns(schemes, curves) {
  const short = shortRuns(schemes, curves.map(({ x = [0] }) => x[x.length - 1]));
  if (short) {
    labTime.zoomed = short.view;
    element('#long-runs').textContent = `The charts open ${short.words}. “Whole run” shows it all.`;
  }
}
