import { themeColour } from './dom.js';
import { fitted, setLettering, widest } from './lettering.js';
import { strokeLine } from './pen.js';
import { formatNumber, formatQuantity } from './units.js';

/**
 * @typedef {import('./data.js').Flow} Flow
 * @typedef {import('./types.js').DrawingSpec} DrawingSpec
 * @typedef {import('./types.js').Pen} Pen
 * @typedef {{step: number, from: string, to: string, share: number, wait: number, lost: number, others: number, worst: boolean}} Hop
 */

const [nodeHeight, nodePitch, captionPitch] = [20, 26, 14];

/**
 * The links that a flow took, from left to right. A line is as thick as its share of the packets.
 * @param {string} title
 * @param {Flow} flow
 * @returns {DrawingSpec}
 */
export function pathDrawing(title, { hops: packed = [], bottleneck }) {
  const hops = packed.map(([step, from, to, share, wait, lost, others, worst]) => ({ step, from, to, share, wait, lost, others, worst }));
  const steps = [...new Set(hops.map(({ step }) => step))].map((step) => hops.filter((hop) => hop.step === step));
  const elsewhere = bottleneck && !hops.some(({ worst }) => worst) ? `The bottleneck, ${bottleneck}, is not one of these links. ` : '';
  return {
    title,
    resting: hops.length ? `${elsewhere}A line is as thick as its share of the packets. Waits are means for a packet.` :
      'None of its bytes was sent on the fabric.',
    rows: () => [
      ['step', 'from', 'to', 'share', 'wait_ns', 'lost_packets', 'bottleneck'],
      ...hops.map(({ step, from, to, share, wait, lost, worst }) => [step, from, to, share, wait, lost, Number(worst)]),
    ],
    draw: (pen, width) => steps.length ? drawSteps(pen, width, steps) : { height: 0, parts: [] },
  };
}

/**
 * @param {Pen} pen
 * @param {number} width
 * @param {Hop[][]} steps
 */
function drawSteps(pen, width, steps) {
  const columns = [...steps, []].map((leaving, i) =>
    [...new Set([...(steps[i - 1] || []).map(({ to }) => to), ...leaving.map(({ from }) => from)])]
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true })));
  setLettering(pen, 'ink', 'center', 11);
  const nodeWidth = Math.min(widest(pen, columns.flat()) + 14, 0.7 * width / columns.length);
  const stride = (width - nodeWidth - 2) / steps.length;
  const top = Math.max(...columns.map(({ length }) => length)) * nodePitch;
  const place = (/** @type {number} */ column, /** @type {string} */ name) => ({
    x: 1 + nodeWidth / 2 + column * stride,
    y: top / 2 + (columns[column].indexOf(name) - (columns[column].length - 1) / 2) * nodePitch,
  });

  const parts = steps.flatMap((hops, i) => hops.map((hop) => {
    const parallel = hops.filter(({ from, to }) => from === hop.from && to === hop.to);
    const aside = (parallel.indexOf(hop) - (parallel.length - 1) / 2) * nodeHeight / parallel.length;
    const [from, to] = [place(i, hop.from), place(i + 1, hop.to)];
    const line = [{ x: from.x + nodeWidth / 2, y: from.y + aside }, { x: to.x - nodeWidth / 2, y: to.y + aside }];
    strokeLine(pen, line, themeColour(hop.worst ? 'bad' : 'muted'), (hop.worst ? 2.5 : 0.75) + 2.5 * Math.min(hop.share, 1));
    return { x: (from.x + to.x) / 2 - 12, y: (from.y + to.y) / 2 + aside - 5, width: 24, height: 10, text: () => describeHop(hop) };
  }));
  columns.forEach((names, i) => names.forEach((name) => {
    const { x, y } = place(i, name);
    Object.assign(pen, { fillStyle: themeColour('page'), strokeStyle: themeColour('muted'), lineWidth: 0.75 });
    pen.beginPath();
    pen.rect(x - nodeWidth / 2, y - nodeHeight / 2, nodeWidth, nodeHeight);
    pen.fill();
    pen.stroke();
    setLettering(pen, 'ink', 'center', 11);
    pen.fillText(fitted(pen, name, nodeWidth - 4), x, y);
  }));
  const captions = steps.map(captionStep);
  captions.forEach((lines, i) => lines.forEach(({ text, colour }, line) => {
    setLettering(pen, colour, 'center', 11);
    pen.fillText(fitted(pen, text, stride - 4), 1 + nodeWidth / 2 + (i + 0.5) * stride, top + (line + 0.5) * captionPitch);
  }));
  return { parts: [parts], height: top + Math.max(...captions.map(({ length }) => length)) * captionPitch + 2 };
}

/** @param {Hop} hop */
function describeHop({ from, to, share, wait, lost, worst }) {
  return `${from} → ${to}${worst ? ', the bottleneck' : ''}: ${formatNumber(100 * share, 3)}% of the packets, ` +
    `mean wait ${formatQuantity(wait, 'ns')}, ${formatNumber(lost, 9)} lost`;
}

/**
 * The lines beneath the links of one step.
 * @param {Hop[]} hops
 */
function captionStep(hops) {
  const sum = (/** @type {(hop: Hop) => number} */ of) => hops.reduce((total, hop) => total + of(hop), 0);
  const wait = sum((hop) => hop.wait * hop.share) / (sum(({ share }) => share) || 1);
  const [lost, others] = [sum((hop) => hop.lost), Math.max(...hops.map((hop) => hop.others))];
  return [
    { text: hops.some(({ worst }) => worst) ? 'bottleneck' : '', colour: 'bad' },
    { text: `wait ${formatQuantity(wait, 'ns', 3)}`, colour: 'muted' },
    { text: lost ? `${formatNumber(lost, 9)} lost` : '', colour: 'bad' },
    { text: others ? `${hops.length} of ${formatNumber(hops.length + others, 9)} links` : '', colour: 'muted' },
  ].filter(({ text }) => text);
}
