/**
 * Puts each span in the first lane in which it overlaps no other.
 * @param {{start: number, end: number}[]} spans in order of their start
 * @returns {number[]} the lane of each
 */
export function assignLanes(spans) {
  /** @type {number[]} */
  const ends = [];
  return spans.map(({ start, end }) => {
    const free = ends.findIndex((taken) => taken <= start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = end;
    return lane;
  });
}
