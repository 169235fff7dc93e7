import { formatQuantity } from './units.js';

/** How many times the rest the greatest value must be before a linear axis, and a logarithmic one, leaves any out. */
const leastGap = { linear: 5, log: 3 };

/**
 * The greatest of some values that is no outlier. Outliers are a quarter at most, or one of three or more,
 * and lie so far above the rest that those would be flat beside them.
 * @param {number[]} values
 * @param {boolean} [log] whether they go on a logarithmic axis, for which they must be above zero
 */
export function topOfBulk(values, log = false) {
  const sorted = [...values].sort((a, b) => a - b);
  const greatest = sorted[sorted.length - 1];
  const suspects = sorted.length < 3 ? 0 : Math.max(Math.floor(sorted.length / 4), 1);
  for (let first = sorted.length - suspects; first < sorted.length; first++) {
    const [top, next] = [sorted[first - 1], sorted[first]];
    const stands = log ? next / top > Math.max(leastGap.log, (top / sorted[0]) ** 2) : next > 2 * top && greatest > leastGap.linear * top;
    if (top > 0 && stands) {
      return top;
    }
  }
  return greatest;
}

/**
 * The length that takes a bar chart's whole width. Of two bars the longer is cut only so far that it stays far the longer.
 * @param {number[]} lengths above zero
 */
export function fullLength(lengths) {
  const most = lengths.length === 2 ? leastGap.linear * Math.min(...lengths) : 1.25 * topOfBulk(lengths);
  return Math.min(Math.max(...lengths), most);
}

/**
 * The least of some values on a logarithmic axis that is no outlier.
 * @param {number[]} values
 */
export function bottomOfBulk(values) {
  const inverses = values.map((value) => 1 / value);
  return values[inverses.indexOf(topOfBulk(inverses, true))];
}

/**
 * When the runs ended that are no outliers. Up to half may be, since a zoom hides less than a cut scale does.
 * @param {number[]} ends
 */
function endOfShortRuns(ends) {
  const sorted = [...ends].sort((a, b) => a - b);
  const last = sorted.findIndex((end, i) => 2 * (i + 1) >= sorted.length && end > 0 && sorted[i + 1] > leastGap.linear * end);
  return Math.min(topOfBulk(ends), last < 0 ? Infinity : sorted[last]);
}

/**
 * The time that a chart should open with, if some runs took far longer than the rest, and words for those.
 * @param {{name: string}[]} schemes
 * @param {number[]} ends when each one's run ended
 * @param {number} [origin] when all began
 * @returns {{view: import('./types.js').Span, words: string} | null}
 */
export function shortRuns(schemes, ends, origin = 0) {
  const lengths = ends.map((end) => end - origin);
  const most = endOfShortRuns(lengths);
  const longer = schemes.flatMap(({ name }, i) => lengths[i] > most ? `${name} runs on to ${formatQuantity(ends[i], 'ns')}` : []);
  if (longer.length === 0) {
    return null;
  }
  const others = longer.length === ends.length - 1 ? 'run' : 'runs';
  return { view: { min: origin, max: origin + most * 1.1 }, words: `zoomed to the shorter ${others}: ${longer.join(', ')}` };
}
