import { fieldRow } from './fields.js';

/**
 * @typedef {import('./bench_form.js').Form} Form
 * @typedef {import('./bench_lab.js').LabValues} LabValues
 */

/** Every scheme has these, whatever its mechanisms. */
const hardware = ['switch', 'nic', 'queues'];

/**
 * The top-level sections that hold settings.
 * @param {LabValues} lab
 */
export function settingSections(lab) {
  return lab.keysIn('').filter((key) => key !== 'topology' && key !== 'mirror' && (lab.field(key) || {}).type === 'section');
}

/**
 * The settings of all schemes or of one, with those of the mechanisms in use first.
 * @param {Form} form
 * @param {() => void} redraw
 */
export function settingsForm(form, redraw) {
  const { lab } = form;
  const control = (/** @type {string} */ name, /** @type {string} */ label, /** @type {string[] | undefined} */ choices) =>
    form.part(name, () => {
      const part = fieldRow({ path: '', type: 'text', choices }, { label });
      Object.assign(part.control, { name, oninput: redraw });
      return part;
    });
  const [scope, search] = [control('scope', 'For', []), control('search', 'Find a setting', undefined)];
  const select = /** @type {HTMLSelectElement} */ (scope.control);
  const names = ['all schemes', ...lab.entries('schemes').map((_, i) => lab.text(`schemes.${i}.name`))];
  const chosen = names.indexOf(select.value);
  select.length = names.length;
  names.forEach((text, i) => Object.assign(select.options[i], { text, value: text }));
  select.selectedIndex = Math.max(chosen, 0);

  const prefix = chosen > 0 ? `schemes.${chosen - 1}.` : '';
  const wanted = search.control.value.trim().toLowerCase();
  if (wanted) {
    const found = settingSections(lab).flatMap((section) => lab.keysIn(section).map((key) => `${section}.${key}`))
      .filter((path) => `${path} ${(lab.field(path) || {}).help}`.toLowerCase().includes(wanted));
    const rows = found.map((path) => form.field(prefix + path, { label: path }));
    return [scope.row, search.row, ...rows.length ? rows : [form.text('none found', 'No setting has that in its name or its help.')]];
  }

  const schemes = lab.schemes().filter((_, i) => !prefix || prefix === `schemes.${i}.`);
  const used = new Set([...hardware, ...schemes.flatMap(({ sections }) => sections)]);
  const sections = settingSections(lab);
  const unused = sections.filter((section) => !used.has(section));
  const open = unused.some((section) => lab.value(prefix + section));
  return [
    scope.row, search.row, ...sections.filter((section) => used.has(section)).map((section) => form.key(prefix + section)),
    form.group(`unused ${prefix}`, { title: 'Other sections', open, look: 'more' }, unused.map((section) => form.key(prefix + section))),
  ];
}
