import { append, element, schemeName } from './dom.js';

/**
 * @typedef {import('./data.js').Scheme} Scheme
 * @typedef {import('./lab.js').Episodes} Episodes
 * @typedef {import('./lab.js').Figure} Figure
 */

/**
 * @param {HTMLElement} cell
 * @param {Figure} figure
 * @param {Scheme} scheme
 */
function showFigure(cell, { text, share, bad }, scheme) {
  const meter = append(cell, 'div', '', 'meter');
  if (share) {
    append(meter, 'span', text);
    append(append(meter, 'div'), 'i', '', `colour-${scheme.colour}`).style.width = `${100 * share}%`;
  } else {
    append(meter, 'span', text, bad ? 'bad' : 'note');
  }
}

/**
 * Sets the episode before the latest change of settings beside the one after it.
 * @param {Scheme[]} schemes
 * @returns {(episodes: Episodes | undefined) => void}
 */
export function startEpisodes(schemes) {
  const [section, changes, body] = [element('#episodes'), element('#episodes .changes'), element('#episodes tbody')];
  let shown = '';
  return (episodes) => {
    section.hidden = !episodes;
    // Writing the same again would end the user's selection.
    if (!episodes || JSON.stringify(episodes) === shown) {
      return;
    }
    shown = JSON.stringify(episodes);
    changes.textContent = body.textContent = '';
    element('#episodes th.before').textContent = `Before: episode ${episodes.before}`;
    element('#episodes th.after').textContent = `After: episode ${episodes.after}`;
    element('#episodes .scroll').hidden = episodes.groups.length === 0;
    element('#episodes .unlike').hidden = episodes.groups.length > 0;
    episodes.changes.forEach((change) => append(append(changes, 'li'), 'code', change));
    episodes.groups.forEach(({ name, measure, rows }) => rows.forEach(({ before, after, change }, i) => {
      const row = append(body, 'tr');
      if (i === 0) {
        const heading = Object.assign(append(row, 'th'), { scope: 'rowgroup', rowSpan: rows.length });
        append(heading, 'strong', name);
        append(heading, 'span', measure, 'note');
      }
      append(row, 'td').append(schemeName(schemes[i]));
      showFigure(append(row, 'td', '', 'before'), before, schemes[i]);
      showFigure(append(row, 'td', '', 'after'), after, schemes[i]);
      append(row, 'td', change);
    }));
  };
}
