// What the cells of a campaign's matrix say, for the page and for a saved figure alike.

import { formatEstimate } from './estimates.js';
import { formatQuantity, formatRatio } from './units.js';

/**
 * @typedef {import('./data.js').Estimate} Estimate
 * @typedef {import('./data.js').Measure} Measure
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./data.js').Sweep} Sweep
 * @typedef {{lead: string, side: number, tint: string, lines: string[], trouble: string, help: string}} MatrixCell
 *   side is 1 or -1 for a significant difference, and tint is a colour of the theme
 */

/** The ratios, either way, at which the colour deepens. Fixed steps keep one outlier from fading the rest. */
const tintSteps = [1.1, 1.5, 3];

/** @type {Estimate} */
const absent = { mean: null, low: null, high: null };

/** One measure of a campaign, against the baseline or against the same scheme without faults. */
export class Cells {
  /**
   * @param {Sweep} sweep
   * @param {Scheme[]} schemes
   * @param {Measure} measure
   * @param {boolean} byFaults whether to lead with the ratio to no faults
   */
  constructor(sweep, schemes, measure, byFaults) {
    this.sweep = sweep;
    this.schemes = schemes;
    this.measure = measure;
    this.byFaults = byFaults;
    this.baseline = schemes[sweep.baseline].name;
    this.compares = byFaults || schemes.length > 1;
    this.tested = (sweep.seeds || []).length !== 1;
    this.keys = (sweep.keys || []).map(({ name, title }) => title || name);
    this.name = measure.title || measure.name;
    /** What the faults cost leads the matrix, in the job's time if this measure does not tell. */
    this.costed = [measure, ...(sweep.measures || []).filter(({ name }) => name === 'job_time_ns')].find(({ slowdowns }) => slowdowns);
    this.costLabel = this.costed === measure ? 'Worst cost of faults' : 'Worst cost of faults in job time';
  }

  title() {
    return this.compares ? `${this.name}, against ${this.byFaults ? 'the same without faults' : this.baseline}` : this.name;
  }

  help() {
    const marks = this.tested ? 'A triangle and a colour mark a ratio whose 95% interval leaves out 1.' :
      'With one seed, no difference can be told from luck.';
    return this.compares ? `Each cell has the ratio, paired by seed, above the mean. ${marks}` : 'Each cell has the mean over the seeds.';
  }

  /** The colours for better and for worse, from the faintest. */
  scale() {
    const last = tintSteps[tintSteps.length - 1];
    const ranges = [...tintSteps.map((step, i) => `${i ? 'to' : 'under'} ${step}×`), `over ${last}×`];
    const better = this.measure.higherIsBetter ? 1 : -1;
    return this.compares ? [
      { name: 'Better', side: better, steps: ranges.map((range, i) => ({ range, tint: `better-${i}` })) },
      { name: 'Worse', side: -better, steps: ranges.map((range, i) => ({ range, tint: `worse-${i}` })) },
    ] : [];
  }

  /** @param {number} point */
  labels(point) {
    return (this.sweep.keys || []).map(({ labels }, k) => labels[this.sweep.points[point][k]]);
  }

  /** @param {number} point @param {number} scheme */
  estimates(point, scheme) {
    const { values, ratios, slowdowns } = this.measure;
    return { value: values[point][scheme], ratio: ratios[point][scheme], slowdown: slowdowns ? slowdowns[point][scheme] : absent };
  }

  /**
   * @param {number} point
   * @param {number} scheme
   * @returns {MatrixCell}
   */
  at(point, scheme) {
    const { value, ratio, slowdown } = this.estimates(point, scheme);
    const mean = value.mean === null ? 'no figure' : formatQuantity(value.mean, this.measure.unit);
    const [first, second] = this.byFaults ? [slowdown, ratio] : [ratio, slowdown];
    const side = first.side || 0;
    const aside = second.mean === null ? [] : [`${formatRatio(second.mean)} ${this.byFaults ? this.baseline : 'fault-free'}`];
    const unrated = side ? ['less', '', 'more'][side + 1] : !this.byFaults && scheme === this.sweep.baseline ? 'baseline' : '–';
    return {
      lead: !this.compares ? mean : first.mean === null ? unrated : formatRatio(first.mean),
      side,
      tint: this.tint(first),
      lines: this.compares ? [mean, ...aside] : aside,
      trouble: this.trouble(point, scheme) || value.note || '',
      help: [
        `Mean ${formatEstimate(value, this.measure.unit)}.`,
        ratio.mean === null ? '' : `Against ${this.baseline} ${formatEstimate(ratio, '×')}.`,
        slowdown.mean === null ? '' : `Against no faults ${formatEstimate(slowdown, '×')}.`,
      ].filter(Boolean).join(' '),
    };
  }

  /** @param {Estimate} ratio */
  tint({ mean, side = 0 }) {
    const direction = this.tested || mean === null ? side : Math.sign(mean - 1);
    if (!direction) {
      return 'even';
    }
    // A difference without a ratio is one from zero, or to it.
    const factor = mean === null ? Infinity : Math.max(mean, 1 / mean);
    const better = direction > 0 === Boolean(this.measure.higherIsBetter);
    return `${better ? 'better' : 'worse'}-${tintSteps.filter((step) => factor >= step).length}`;
  }

  /** @param {number} point @param {number} scheme */
  trouble(point, scheme) {
    const runs = this.sweep.runs ? this.sweep.runs[point][scheme] : [];
    const wrong = runs.map(({ status }) => status).filter((status) => status !== 'ok');
    const kind = new Set(wrong).size > 1 || wrong[0] === 'error' ? 'went wrong' : wrong[0];
    return wrong.length ? `${wrong.length} of ${runs.length} ${kind}` : '';
  }

  /**
   * The worst ratio of a scheme to itself without faults, over all points.
   * @param {number} scheme
   */
  faultCost(scheme) {
    const { slowdowns: byPoint = [], higherIsBetter } = this.costed || this.measure;
    const slowdowns = byPoint.map((row) => row[scheme]);
    const means = slowdowns.flatMap(({ mean }) => mean || []).sort((a, b) => a - b);
    const worst = means[higherIsBetter ? 0 : means.length - 1];
    // A point whose runs gave no figure may well be worse than any that did.
    const unknown = slowdowns.some(({ note }) => note);
    return means.length === 0 ? '–' : formatRatio(worst) + (unknown ? ' or worse' : '');
  }
}
