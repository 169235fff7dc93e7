import { themeColour } from './dom.js';
import { uPlot } from './uplot.js';

/** @typedef {import('./data.js').Skip} Skip */

/** The bars of all runs share a little room, above most of the curves. */
const [barsHeight, tallestBar] = [12, 5];

/**
 * Shades the time that any run skipped, and gives each a row of bars along the top of the plot.
 * @param {uPlot} plot
 * @param {{colour: number, skips: Skip[]}[]} runs
 */
export function drawSkips(plot, runs) {
  const { ctx, bbox } = plot;
  const { min, max } = plot.scales.x;
  const pixel = uPlot.pxRatio;
  const height = Math.min(tallestBar, barsHeight / runs.length) * pixel;
  const shade = themeColour('skip');
  ctx.save();
  runs.forEach(({ colour, skips }, row) => {
    const ink = themeColour(`colour-${colour}`);
    for (const { from, until, skipped } of skips.filter((skip) => skip.from < max && skip.until > min)) {
      const left = plot.valToPos(Math.max(from, min), 'x', true);
      const width = plot.valToPos(Math.min(until, max), 'x', true) - left;
      const share = Math.min(skipped / (until - from), 1);
      ctx.fillStyle = withOpacity(shade, (0.06 + 0.2 * share) / runs.length);
      ctx.fillRect(left, bbox.top, width, bbox.height);
      ctx.fillStyle = withOpacity(ink, 0.3 + 0.7 * share);
      ctx.fillRect(left, bbox.top + row * height, width, 0.8 * height);
    }
  });
  ctx.restore();
}

/**
 * @param {string} colour as #rgb or #rrggbb
 * @param {number} opacity from 0 to 1
 */
function withOpacity(colour, opacity) {
  const whole = colour.length === 4 ? colour.replace(/\w/g, '$&$&') : colour;
  return whole + Math.round(255 * opacity).toString(16).padStart(2, '0');
}
