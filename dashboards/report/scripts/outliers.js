/** How many times the rest a value must be before a linear axis, and a logarithmic one, leaves it out. */
const leastGap = { linear: 5, log: 3 };

/**
 * The greatest of some values that is no outlier. Outliers are a quarter at most, or one of three or more,
 * and lie so far above the rest that those would be flat beside them.
 * @param {number[]} values
 * @param {boolean} [log] whether they go on a logarithmic axis, for which they must be above zero
 */
export function topOfBulk(values, log = false) {
  const sorted = [...values].sort((a, b) => a - b);
  const most = sorted.length < 3 ? 0 : Math.max(Math.floor(sorted.length / 4), 1);
  for (let first = sorted.length - most; first < sorted.length; first++) {
    const top = sorted[first - 1];
    const gap = log ? Math.max(leastGap.log, (top / sorted[0]) ** 2) : leastGap.linear;
    if (top > 0 && sorted[first] > gap * top) {
      return top;
    }
  }
  return sorted[sorted.length - 1];
}

/**
 * The least of some values on a logarithmic axis that is no outlier.
 * @param {number[]} values
 */
export function bottomOfBulk(values) {
  return 1 / topOfBulk(values.map((value) => 1 / value), true);
}
