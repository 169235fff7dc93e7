import { themeColour } from './dom.js';
import { heatMap } from './heatmap.js';
import { drawCross, loadColours, strokeLine } from './pen.js';

/**
 * @typedef {import('./replay.js').Topology} Topology
 * @typedef {import('./types.js').Layout} Layout
 * @typedef {import('./types.js').Point} Point
 */

/** Beyond these, lines run together and a heat map says more. */
const drawable = { nodesInTier: 64, links: 200 };

/**
 * @param {Topology} topology
 * @param {number} width
 * @returns {Layout}
 */
export function layOut(topology, width) {
  const { tiers, owners } = topology;
  /** @type {number[][]} */
  const rows = [];
  tiers.forEach((tier, node) => (rows[tier] = rows[tier] || []).push(node));
  // A link within a tier would run through the nodes between its ends.
  const layered = owners.every((owner, port) => tiers[owner] !== tiers[owners[port ^ 1]]);
  const small = owners.length <= 2 * drawable.links && rows.every((row) => row.length <= drawable.nodesInTier);
  return layered && small ? tieredDrawing(topology, rows, width) : heatMap(topology, width);
}

/**
 * Tiers as rows, hosts lowest. Each port is the half of its link that is beside its node.
 * @param {Topology} topology
 * @param {number[][]} rows the nodes of each tier
 * @param {number} width
 * @returns {Layout}
 */
function tieredDrawing({ names, owners }, rows, width) {
  const [margin, nodeHeight, letterWidth] = [14, 20, 6.2];
  const rise = (/** @type {number} */ tier) => tier ? 72 + (tier - 1) * (rows.length > 3 ? 90 : 130) : 0;
  const height = rise(rows.length - 1) + 2 * margin;
  /** @type {(Point & {width: number, named: boolean})[]} */
  const places = [];
  rows.forEach((row, tier) => {
    const room = width / row.length;
    const wanted = Math.max(...row.map((node) => names[node].length)) * letterWidth + 8;
    const named = wanted <= room - 2;
    row.forEach((node, i) => {
      places[node] = { x: (i + 0.5) * room, y: height - margin - rise(tier), named, width: Math.min(named ? wanted + 10 : 24, room - 2) };
    });
  });
  const pairOf = (/** @type {number} */ port) => `${owners[port & ~1]} ${owners[port | 1]}`;
  const pairs = owners.map((_, port) => pairOf(port));
  const halves = owners.map((owner, port) => {
    const parallel = pairs.flatMap((pair, other) => pair === pairs[port] && other % 2 === port % 2 ? [other] : []);
    const aside = (parallel.indexOf(port) - (parallel.length - 1) / 2) * Math.min(10, 36 / parallel.length);
    const [here, there] = [places[owner], places[owners[port ^ 1]]];
    // Links fan out along a node's edge, so that their ends stay apart.
    const edge = (/** @type {typeof here} */ from, /** @type {Point} */ to) => ({
      x: from.x + aside + Math.tanh((to.x - from.x) / width * 3) * from.width * 0.45,
      y: from.y + Math.sign(to.y - from.y) * nodeHeight / 2,
    });
    const [start, end] = [edge(here, there), edge(there, here)];
    const along = (/** @type {number} */ share) => ({ x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share });
    return { start, middle: along(0.5), end: along(0.5 - 1 / Math.hypot(end.x - start.x, end.y - start.y)), sign: along(0.2) };
  });
  const boldest = owners.length > 120 ? 2.5 : 4.5;

  return {
    height,
    nodeAt: ({ x, y }) => places.findIndex((place) => Math.abs(x - place.x) <= place.width / 2 && Math.abs(y - place.y) <= nodeHeight / 2),
    distance(port, { x, y }) {
      const { start, end } = halves[port];
      const [dx, dy] = [end.x - start.x, end.y - start.y];
      const share = Math.min(Math.max(((x - start.x) * dx + (y - start.y) * dy) / (dx * dx + dy * dy), 0), 1);
      return Math.hypot(start.x + share * dx - x, start.y + share * dy - y);
    },
    draw(pen, { load, paused, faults, node: chosenNode }, chosen) {
      const colours = loadColours();
      const [ink, card, page, rule, pause] = ['ink', 'card', 'page', 'muted', 'pause'].map(themeColour);
      const order = owners.map((_, port) => port).sort((a, b) => Number(a === chosen) - Number(b === chosen) || load[a] - load[b]);
      for (const port of order) {
        const line = [halves[port].start, halves[port].end];
        const thickness = 1.25 + (boldest - 1.25) * load[port] / 100;
        if (port === chosen) {
          strokeLine(pen, line, ink, thickness + 7);
          strokeLine(pen, line, card, thickness + 4.5);
        }
        strokeLine(pen, line, colours[load[port]], thickness);
      }
      for (const port of order.filter((p) => paused[p])) {
        const [{ x, y }, half] = [halves[port].sign, boldest + 1];
        pen.fillStyle = pause;
        pen.fillRect(x - half, y - half, 2 * half, 2 * half);
        pen.fillStyle = '#171c24';
        [-0.5, 0.15].forEach((left) => pen.fillRect(x + left * half, y - 0.55 * half, 0.35 * half, 1.1 * half));
      }
      pen.font = '11px system-ui, sans-serif';
      pen.textAlign = 'center';
      pen.textBaseline = 'middle';
      places.forEach((place, node) => {
        pen.beginPath();
        pen.rect(place.x - place.width / 2, place.y - nodeHeight / 2, place.width, nodeHeight);
        [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = node === chosenNode ? [card, ink, 2.5] : [page, rule, 0.75];
        pen.fill();
        pen.stroke();
        pen.fillStyle = ink;
        if (place.named) {
          pen.fillText(names[node], place.x, place.y);
        }
      });
      for (const { links = [], nodes = [] } of faults) {
        for (const link of links) {
          // Other links may cross at the same middle.
          pen.setLineDash([3, 4]);
          strokeLine(pen, [halves[2 * link].start, halves[2 * link + 1].start], themeColour('bad'), 1.25);
          pen.setLineDash([]);
          drawCross(pen, halves[2 * link].middle, 6);
        }
        // A name stays readable, with the cross on its corner.
        nodes.map((node) => places[node]).forEach((at) => drawCross(pen, at.named ? { x: at.x + at.width / 2, y: at.y - 6 } : at, 6));
      }
    },
  };
}
