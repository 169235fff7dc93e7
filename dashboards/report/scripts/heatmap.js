import { themeColour } from './dom.js';
import { setLettering, widest } from './lettering.js';
import { drawCross, loadColours, strokeLine } from './pen.js';
import { formatNumber } from './units.js';

/**
 * @typedef {import('./replay.js').Topology} Topology
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').Layout} Layout
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {{name: string, rail: number, ports: number[]}} Block the ports of one switch's links; rail is -1 without one
 * @typedef {{blocks: Block[], blockWidth: number, y: number}} Labels what is written beneath one line of blocks
 */

const [captionHeight, labelHeight, leastCell, mostCell, mostRows] = [20, 13, 3, 14, 8];

/** @type {WeakMap<Topology, {text: string, blocks: Block[]}[]>} Schemes share a topology, whose ports are slow to sort. */
const bandsOf = new WeakMap();

/**
 * A cell for each port, in a band for each hop of the way up and down. A band has a block for each switch
 * at the lower end of its links, so a leaf is in the same place in all of them. Leaves are in order of rail.
 * @param {Topology} topology
 * @param {number} width
 * @returns {Layout}
 */
export function heatMap(topology, width) {
  const { owners } = topology;
  /** @type {Box[]} */
  const cells = [];
  /** @type {Labels[]} */
  const labels = [];
  let height = 0;
  const bands = bandsOf.get(topology) || sortIntoBands(topology);
  bandsOf.set(topology, bands);
  const captions = bands.map(({ text, blocks }) => {
    const caption = { text, y: height + captionHeight - 9 };
    const lines = Math.ceil(blocks.length / Math.max(Math.floor(width / leastCell), 1));
    const perLine = Math.ceil(blocks.length / lines);
    const blockWidth = width / perLine;
    const size = blocks.reduce((most, { ports }) => Math.max(most, ports.length), 1);
    const gap = size > mostRows && blockWidth >= 2 * leastCell + 2 ? 2 : 0;
    const columns = Math.max(Math.min(Math.ceil(size / mostRows), Math.floor((blockWidth - gap) / leastCell)), 1);
    const rows = Math.ceil(size / columns);
    const cell = { width: (blockWidth - gap) / columns, height: Math.min(Math.max(40 / rows, leastCell), mostCell) };
    height += captionHeight;
    for (let first = 0; first < blocks.length; first += perLine) {
      const line = blocks.slice(first, first + perLine);
      line.forEach(({ ports }, b) => ports.forEach((port, i) => {
        cells[port] = { ...cell, x: b * blockWidth + Math.floor(i / rows) * cell.width, y: height + i % rows * cell.height };
      }));
      height += rows * cell.height;
      labels.push({ blocks: line, blockWidth, y: height });
      height += labelHeight * (line.some(({ rail }) => rail >= 0) ? 2 : 1) + 2;
    }
    return caption;
  });
  const centre = (/** @type {number} */ port) => ({ x: cells[port].x + cells[port].width / 2, y: cells[port].y + cells[port].height / 2 });

  return {
    height: height + 3,
    nodeAt({ x, y }) {
      const line = labels.find((label) => y > label.y && y < label.y + labelHeight);
      const block = line && line.blocks[Math.floor(x / line.blockWidth)];
      return block ? topology.names.indexOf(block.name) : -1;
    },
    distance(port, from) {
      const { x, y } = centre(port);
      const cell = cells[port];
      return Math.hypot(Math.max(Math.abs(from.x - x) - cell.width / 2, 0), Math.max(Math.abs(from.y - y) - cell.height / 2, 0));
    },
    draw(pen, { load, paused, faults }, chosen) {
      const [colours, pause] = [loadColours(), themeColour('pause')];
      cells.forEach((cell, port) => {
        pen.fillStyle = colours[load[port]];
        pen.fillRect(cell.x, cell.y, cell.width - 0.5, cell.height - 0.5);
        if (paused[port]) {
          pen.fillStyle = pause;
          pen.fillRect(cell.x, cell.y, cell.width - 0.5, cell.height / 2);
        }
      });
      setLettering(pen, 'ink', 'left', 11);
      captions.forEach(({ text, y }) => pen.fillText(text, 0, y));
      labels.forEach((line) => {
        nameSwitches(pen, line);
        nameRails(pen, line);
      });
      const links = new Set(faults.flatMap((fault) => fault.links || []));
      const nodes = new Set(faults.flatMap((fault) => fault.nodes || []));
      owners.forEach((owner, port) => (links.has(port >> 1) || nodes.has(owner)) && drawCross(pen, centre(port), 3.5));
      if (chosen >= 0) {
        pen.beginPath();
        pen.rect(cells[chosen].x - 2, cells[chosen].y - 2, cells[chosen].width + 3.5, cells[chosen].height + 3.5);
        for (const [colour, thickness] of /** @type {[string, number][]} */ ([['card', 4], ['ink', 1.5]])) {
          [pen.strokeStyle, pen.lineWidth] = [themeColour(colour), thickness];
          pen.stroke();
        }
      }
    },
  };
}

/**
 * Sorts the ports into the hops of the way up and down, and those of a hop into blocks.
 * @param {Topology} topology
 */
function sortIntoBands({ names, tiers, owners, rails, borderTier }) {
  const tierName = (/** @type {number} */ tier) =>
    tier === borderTier ? 'borders' : ['hosts', 'leaves', 'spines', 'cores'][tier] || `tier ${tier}`;
  const climb = (/** @type {number} */ port) => tiers[owners[port ^ 1]] - tiers[owners[port]];
  const stage = (/** @type {number} */ port) =>
    climb(port) > 0 ? tiers[owners[port]] : 2 * tiers.length - tiers[owners[port]] - Number(!climb(port)) / 2;
  // A host has few ports, so its switch gathers them.
  const gatherer = (/** @type {number} */ port) =>
    tiers[owners[port]] === 0 || climb(port) < 0 && tiers[owners[port ^ 1]] > 0 ? owners[port ^ 1] : owners[port];
  /** @type {Map<number, number>} by leaf */
  const railOf = new Map(owners.flatMap((owner, port) => rails > 1 && tiers[owner] === 0 ? [[owners[port ^ 1], owner % rails]] : []));
  const rail = (/** @type {number} */ node) => railOf.has(node) ? Number(railOf.get(node)) : -1;

  const ports = owners.map((_, port) => port)
    .sort((a, b) => stage(a) - stage(b) || rail(gatherer(a)) - rail(gatherer(b)) || gatherer(a) - gatherer(b) || a - b);
  return [...groupBy(ports, (port) => `${tierName(tiers[owners[port]])} to ${tierName(tiers[owners[port ^ 1]])}`)].map(([hop, band]) => {
    const tier = tiers[gatherer(band[0])];
    const by = tier === borderTier ? 'border' : ['host', 'leaf', 'spine', 'core'][tier] || 'switch';
    return {
      text: `${hop}, ${formatNumber(band.length, 9)} ports by ${by}`,
      blocks: [...groupBy(band, gatherer)].map(([node, own]) => ({ name: names[node], rail: rail(node), ports: own })),
    };
  });
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) || [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/**
 * Where names do not fit and differ only in their numbers, it writes those, and then only every so many.
 * @param {Pen} pen
 * @param {Labels} labels
 */
function nameSwitches(pen, { blocks, blockWidth, y }) {
  setLettering(pen, 'muted', 'center', 10);
  let names = blocks.map(({ name }) => name);
  const stem = names[0].replace(/\d+$/, '');
  if (widest(pen, names) + 3 > blockWidth && names.every((name) => name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length)))) {
    names = names.map((name) => name.slice(stem.length));
  }
  const room = widest(pen, names) + 3;
  const every = 2 ** Math.max(Math.ceil(Math.log2(room / blockWidth)), 0);
  pen.textAlign = every > 1 ? 'left' : 'center';
  for (let i = 0; i < names.length && (i === 0 || i * blockWidth + room <= names.length * blockWidth); i += every) {
    pen.fillText(names[i], (every > 1 ? i : i + 0.5) * blockWidth, y + labelHeight / 2 + 1);
  }
}

/**
 * @param {Pen} pen
 * @param {Labels} labels
 */
function nameRails(pen, { blocks, blockWidth, y }) {
  const top = y + labelHeight + 1;
  for (const [rail, own] of groupBy(blocks.filter((block) => block.rail >= 0), (block) => block.rail)) {
    const [left, width] = [blocks.indexOf(own[0]) * blockWidth, own.length * blockWidth];
    strokeLine(pen, [{ x: left + 1, y: top }, { x: left + width - 3, y: top }], themeColour('muted'), 0.75);
    setLettering(pen, 'muted', 'center', 10);
    const text = [`rail ${rail}`, `r${rail}`].find((choice) => pen.measureText(choice).width < width);
    if (text) {
      pen.fillText(text, left + width / 2, top + labelHeight / 2 + 1);
    }
  }
}
