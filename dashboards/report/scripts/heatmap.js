import { themeColour } from './dom.js';
import { drawCross, loadColours } from './pen.js';
import { formatNumber } from './units.js';

/**
 * @typedef {import('./replay.js').Topology} Topology
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').Layout} Layout
 */

/**
 * A cell for each port, in a band for each hop of the way up and down. Cells
 * fill a band column by column, so a switch's ports, and a pod's, stay together.
 * @param {Topology} topology
 * @param {number} width
 * @returns {Layout}
 */
export function heatMap({ tiers, owners }, width) {
  const [captionHeight, leastCell, mostCell] = [20, 3, 14];
  const tierName = (/** @type {number} */ tier) => ['hosts', 'leaves', 'spines', 'cores'][tier] || `tier ${tier}`;
  /** @type {Map<string, number[]>} */
  const hops = new Map();
  owners.forEach((owner, port) => {
    const hop = `${tierName(tiers[owner])} to ${tierName(tiers[owners[port ^ 1]])}`;
    const ports = hops.get(hop) || [];
    ports.push(port);
    hops.set(hop, ports);
  });
  const climb = (/** @type {number} */ port) => tiers[owners[port ^ 1]] - tiers[owners[port]];
  const stage = (/** @type {number} */ port) =>
    climb(port) > 0 ? tiers[owners[port]] : 2 * tiers.length - tiers[owners[port]] - Number(!climb(port)) / 2;
  // A host has few ports, so its switch gathers them.
  const gatherer = (/** @type {number} */ port) => tiers[owners[port]] ? owners[port] : owners[port ^ 1];

  /** @type {Box[]} */
  const cells = [];
  let height = 0;
  const captions = [...hops].sort(([, a], [, b]) => stage(a[0]) - stage(b[0])).map(([text, ports]) => {
    ports.sort((a, b) => gatherer(a) - gatherer(b) || a - b);
    const perNode = ports.filter((port) => gatherer(port) === gatherer(ports[0])).length;
    const folds = Math.ceil(ports.length / perNode / Math.max(Math.floor(width / leastCell), 1));
    const rows = perNode > 16 && folds === 1 ? Math.ceil(Math.sqrt(ports.length / 12)) : perNode * folds;
    const cell = { width: width / Math.ceil(ports.length / rows), height: Math.min(Math.max(40 / rows, leastCell), mostCell) };
    const top = height + captionHeight;
    ports.forEach((port, i) => {
      cells[port] = { ...cell, x: Math.floor(i / rows) * cell.width, y: top + i % rows * cell.height };
    });
    height = top + rows * cell.height;
    return { text: `${text}, ${formatNumber(ports.length, 9)} ports`, y: top - 3 };
  });
  const centre = (/** @type {number} */ port) => ({ x: cells[port].x + cells[port].width / 2, y: cells[port].y + cells[port].height / 2 });

  return {
    height: height + 3,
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
      pen.font = '11px system-ui, sans-serif';
      pen.textAlign = 'left';
      pen.textBaseline = 'bottom';
      pen.fillStyle = themeColour('muted');
      captions.forEach(({ text, y }) => pen.fillText(text, 0, y));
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
