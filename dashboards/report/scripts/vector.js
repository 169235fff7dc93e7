import { channels, paperFont } from './sketch.js';

/**
 * @typedef {import('./sketch.js').Sketch} Sketch
 * @typedef {import('./types.js').Box} Box
 * @typedef {import('./types.js').PathShape} PathShape
 * @typedef {import('./types.js').TextShape} TextShape
 */

/** Blank space round an exported figure. */
const paperMargin = 14;

/** @param {number[]} numbers */
function spaced(...numbers) {
  return numbers.map((number) => Number(number.toFixed(2))).join(' ');
}

/** @param {Sketch} sketch */
export function toSVG({ width, top, height, shapes }) {
  const add = (/** @type {Node} */ parent, /** @type {string} */ tag, /** @type {object} */ attributes) => {
    const node = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    return node;
  };
  const size = { width: width + 2 * paperMargin, height: height - top + 2 * paperMargin };
  const viewBox = spaced(-paperMargin, top - paperMargin, size.width, size.height);
  const svg = add(document.createDocumentFragment(), 'svg', { ...size, viewBox, 'font-family': paperFont });
  add(svg, 'rect', { ...size, x: -paperMargin, y: top - paperMargin, fill: '#fff' });
  /** @type {Box[]} */
  const clips = [];
  for (const shape of shapes) {
    const [red, green, blue, alpha] = channels(shape.colour);
    const colour = `rgb(${red},${green},${blue})`;
    if ('text' in shape) {
      add(svg, 'text', {
        'transform': `translate(${spaced(shape.x, shape.y)})${shape.upward ? ' rotate(-90)' : ''}`,
        'fill': colour, 'font-size': shape.size, 'text-anchor': ['start', 'middle', 'end'][2 * shape.anchor],
        ...(shape.bold && { 'font-weight': 'bold' }),
      }).textContent = Array.from(shape.text, (letter) => letter < ' ' ? ' ' : letter).join('');
      continue;
    }
    if (shape.clip && !clips.includes(shape.clip)) {
      add(add(svg, 'clipPath', { id: `clip${clips.push(shape.clip) - 1}` }), 'rect', shape.clip);
    }
    add(svg, 'path', {
      d: shape.lines.map((line) => `M${line.map(({ x, y }) => spaced(x, y)).join('L')}`).join(''),
      ...(shape.filled ? { fill: colour } : { 'fill': 'none', 'stroke': colour, 'stroke-width': spaced(shape.width) }),
      ...(shape.dash.length > 0 && { 'stroke-dasharray': spaced(...shape.dash) }),
      ...(alpha < 255 && { opacity: spaced(alpha / 255) }),
      ...(shape.clip && { 'clip-path': `url(#clip${clips.indexOf(shape.clip)})` }),
    });
  }
  return new XMLSerializer().serializeToString(svg);
}

/**
 * Text as a PDF string in WinAnsiEncoding, with "?" for what that lacks.
 * @param {string} text
 */
function pdfString(text) {
  /** @type {Record<string, number>} */
  const beyondLatin1 = { '…': 0x85, '‘': 0x91, '’': 0x92, '“': 0x93, '”': 0x94, '–': 0x96, '—': 0x97, '−': 0x96 };
  const codes = Array.from(text, (letter) => beyondLatin1[letter] || (letter <= 'ÿ' ? letter : '?').charCodeAt(0));
  return `<${codes.map((code) => code.toString(16).padStart(2, '0')).join('')}>`;
}

/** @param {PathShape | TextShape} shape */
function pdfOperators(shape) {
  const [red, green, blue, alpha] = channels(shape.colour);
  const colour = [red, green, blue].map((channel) => (channel / 255).toFixed(3)).join(' ');
  if ('text' in shape) {
    const before = shape.anchor * shape.width;
    const matrix = shape.upward ? spaced(0, -1, -1, 0, shape.x, shape.y + before) : spaced(1, 0, 0, -1, shape.x - before, shape.y);
    return `BT ${colour} rg /${shape.bold ? 'B' : 'F'} ${shape.size} Tf ${matrix} Tm ${pdfString(shape.text)} Tj ET`;
  }
  const { lines, clip, filled, width, dash } = shape;
  return lines.length === 0 ? '' : [
    `q /A${alpha} gs`,
    clip ? `${spaced(clip.x, clip.y, clip.width, clip.height)} re W n` : '',
    filled ? `${colour} rg` : `${colour} RG ${spaced(width)} w [${spaced(...dash)}] 0 d`,
    ...lines.flatMap((line) => line.map(({ x, y }, i) => `${spaced(x, y)} ${i ? 'l' : 'm'}`)),
    filled ? 'f Q' : 'S Q',
  ].join(' ');
}

/**
 * One page, all in ASCII, so that offsets in letters are offsets in bytes.
 * @param {Sketch} sketch
 */
export function toPDF({ width, top, height, shapes }) {
  const page = spaced(0, 0, width + 2 * paperMargin, height - top + 2 * paperMargin);
  const content = [`1 0 0 -1 ${spaced(paperMargin, height + paperMargin)} cm`, ...shapes.map(pdfOperators)].join('\n');
  const alphas = [...new Set(shapes.map(({ colour }) => channels(colour)[3]))]
    .map((alpha) => `/A${alpha} << /ca ${spaced(alpha / 255)} /CA ${spaced(alpha / 255)} >>`);
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [${page}] /Contents 5 0 R
/Resources << /Font << /F 4 0 R /B 6 0 R >> /ExtGState << ${alphas.join(' ')} >> >> >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >>',
  ];
  let file = '%PDF-1.4\n';
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, i) => {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${file}${index}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}

/**
 * A picture of the SVG, sharp on a large screen, for programs that take no vectors.
 * @param {Sketch} sketch
 * @returns {Promise<Blob>}
 */
export function toPNG(sketch) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(toSVG(sketch))}`;
  return image.decode().then(() => new Promise((resolve, reject) => {
    // Browsers refuse a canvas that is much longer.
    const scale = Math.min(3, 16000 / Math.max(image.width, image.height));
    const canvas = Object.assign(document.createElement('canvas'), { width: image.width * scale, height: image.height * scale });
    /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')).drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => blob ? resolve(blob) : reject(new Error('the figure is too large for a picture')));
  }));
}
