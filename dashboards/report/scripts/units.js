/** @type {Record<string, string[]>} */
const unitLadders = {
  'ns': ['ns', 'µs', 'ms', 's'],
  'B': ['B', 'KB', 'MB', 'GB'],
  'b/s': ['b/s', 'kb/s', 'Mb/s', 'Gb/s', 'Tb/s'],
};

/**
 * The multiple of a unit in which values up to largest read best.
 * @param {string} unit
 * @param {number} largest
 */
export function suitableUnit(unit, largest) {
  const ladder = unitLadders[unit] || [unit];
  let rung = 0;
  while (rung < ladder.length - 1 && largest >= 1000 ** (rung + 1)) {
    rung++;
  }
  return { name: ladder[rung], size: 1000 ** rung };
}

/**
 * @param {number} value
 * @param {number} digits significant digits, at most
 */
export function formatNumber(value, digits) {
  return value.toLocaleString('en', { maximumSignificantDigits: digits });
}

/**
 * @param {number} value
 * @param {string} unit
 * @param {number} [digits]
 */
export function formatQuantity(value, unit, digits = 4) {
  const { name, size } = suitableUnit(unit, Math.abs(value));
  return formatNumber(value / size, digits) + (['%', '×', ''].includes(unit) ? '' : ' ') + name;
}

/**
 * A ratio in three digits, or in more where it would pass for 1.
 * @param {number} ratio
 */
export function formatRatio(ratio) {
  const digits = [3, 4, 5].find((count) => formatNumber(ratio, count) !== '1') || 3;
  return formatQuantity(ratio, '×', digits);
}
