import { formatQuantity } from './units.js';

/**
 * A longer run has longer samples, which flatten the peaks of its rates.
 * @param {{name: string}[]} schemes
 * @param {number[]} steps the length of each one's samples, or zero if it has none
 */
export function describeSampling(schemes, steps) {
  const sampled = steps.flatMap((step, i) => step > 0 ? [{ name: schemes[i].name, length: formatQuantity(step, 'ns') }] : []);
  if (new Set(sampled.map(({ length }) => length)).size > 1) {
    const usual = sampled.find(({ length }) => sampled.filter((other) => other.length === length).length > 2);
    const named = sampled.filter(({ length }) => !usual || length !== usual.length);
    const lengths = [...named, ...(usual ? [{ ...usual, name: 'the others' }] : [])]
      .map(({ name, length }) => `${length} for ${name}`).join(', ');
    return `Rates are means over ${lengths}, so compare their areas rather than their peaks.`;
  }
  return sampled.length ? `Rates are means over ${sampled[0].length}.` : '';
}
