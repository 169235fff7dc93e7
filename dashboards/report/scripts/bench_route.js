// A view's link: #run/3, #compare/2/3 or #sweep/1.

/** @typedef {{view: string, ids: string[]}} Route */

/**
 * @param {string} view
 * @param {string[]} ids
 */
export function linkTo(view, ...ids) {
  return `#${[view, ...ids.map(encodeURIComponent)].join('/')}`;
}

/** @returns {Route | null} */
export function currentRoute() {
  const [view, ...ids] = location.hash.slice(1).split('/');
  if (ids.length !== new Map([['run', 1], ['sweep', 1], ['compare', 2]]).get(view)) {
    return null;
  }
  try {
    return { view, ids: ids.map(decodeURIComponent) };
  } catch {
    return null;
  }
}

/**
 * The entries of the history that a view shows.
 * @param {Route | null} route
 * @returns {import('./bench.js').EntryName[]}
 */
export function entriesOf(route) {
  return route ? route.ids.map((id) => ({ kind: route.view === 'sweep' ? 'sweeps' : 'runs', id })) : [];
}
