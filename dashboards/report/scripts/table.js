/**
 * @typedef {import('./data.js').Curve} Curve
 * @typedef {import('./types.js').Span} Span
 * @typedef {import('./types.js').Table} Table
 */

/**
 * Puts curves on the union of their x values, which uPlot needs: runs are
 * sampled at different times, and flows end at different times.
 * @param {Curve[]} curves
 * @param {number[]} extra more x values to include
 * @param {(x: number[], y: number[], next: number, at: number) => number | null} valueAt
 *   next is the index of the curve's first x that is not below at
 * @returns {Table}
 */
export function alignCurves(curves, extra, valueAt) {
  const union = [...new Set(curves.flatMap((curve) => curve.x || []).concat(extra))].sort((a, b) => a - b);
  const columns = curves.map(({ x = [], y = [] }) => {
    let next = 0;
    return union.map((at) => {
      while (next < x.length && x[next] < at) {
        next++;
      }
      return valueAt(x, y, next, at);
    });
  });
  return { x: union, columns };
}

/**
 * The highest value of the intervals that reach into view, or null if none does.
 * @param {Table} table
 * @param {number} column
 * @param {Span} view
 */
export function peakIn(table, column, view) {
  /** @type {number | null} */
  let peak = null;
  for (let i = 1; i < table.x.length && table.x[i - 1] < view.max; i++) {
    const value = table.columns[column][i];
    if (value !== null && table.x[i] > view.min) {
      peak = Math.max(peak || 0, value);
    }
  }
  return peak;
}
