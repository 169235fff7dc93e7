// The forms of the lab's lists: schemes, traffic and faults.

import { fieldRow } from './fields.js';

/**
 * @typedef {import('./bench.js').Choice} Choice
 * @typedef {import('./bench_form.js').Form} Form
 */

/**
 * @param {string} stem
 * @param {Form} form
 * @param {string} list
 */
function freeName(stem, { lab }, list) {
  const taken = lab.entries(list).map((_, i) => lab.text(`${list}.${i}.name`));
  let number = 2;
  while (taken.includes(`${stem}-${number}`)) {
    number++;
  }
  return taken.includes(stem) ? `${stem}-${number}` : stem;
}

/**
 * @param {Form} form
 * @param {Choice[]} presets
 */
export function schemesForm(form, presets) {
  const { lab } = form;
  const cards = form.cards('schemes', (entry) => {
    const [name, base] = [lab.text(`${entry}.name`), lab.text(`${entry}.base`)];
    const { summary = '' } = presets.find((preset) => preset.name === (base || name)) || {};
    const axes = lab.keysIn(entry).filter((key) => key !== 'name' && key !== 'base');
    const copy = () => form.add('schemes', { name: freeName(name, form, 'schemes'), base: name });
    // A preset under another name needs a base.
    const rename = (/** @type {string} */ text) => form.edit([
      ...lab.edits(`${entry}.name`, JSON.stringify(text)),
      ...summary && !base && !presets.some((preset) => preset.name === text) ? [{ path: `${entry}.base`, value: name }] : [],
    ]);
    return {
      title: name,
      content: [
        form.text(`summary ${entry}`, summary), form.message(entry),
        form.field(`${entry}.name`, { onChange: rename }), form.field(`${entry}.base`), form.more(entry, axes, 'Mechanisms'),
        form.button(`copy ${entry}`, 'Add a variant of it', copy),
      ],
    };
  });
  const adder = form.part('add a scheme', () => {
    const { row, control } = fieldRow({ path: '', type: 'text', choices: presets.map(({ name }) => name) }, { label: 'A preset' });
    control.name = 'preset';
    return { row, control };
  });
  const add = () => {
    const preset = adder.control.value;
    const name = freeName(preset, form, 'schemes');
    return preset ? form.add('schemes', name === preset ? name : { name, base: preset }) : adder.control.focus();
  };
  return [...cards, adder.row, form.button('add schemes', 'Add the preset', add)];
}

/**
 * The fields of an entry whose keys depend on one of them.
 * @param {Form} form
 * @param {string} entry
 * @param {string} chooser the key that chooses
 * @param {string[]} usual the keys to show among those that it takes
 */
function variantFields(form, entry, chooser, usual) {
  const { lab } = form;
  const { variants = {} } = lab.field(`${entry}.${chooser}`) || {};
  const isGiven = (/** @type {string} */ key) => Boolean(lab.value(`${entry}.${key}`));
  const keys = lab.keysIn(entry).filter((key) => key !== chooser);
  const variantOf = (/** @type {string} */ name) => ({ needs: [], takes: keys, examples: {}, ...variants[name.toLowerCase()] });

  // The entry loses the keys that it no longer takes, and gets an example of those that it needs.
  const choose = (/** @type {string} */ name) => {
    const { needs, takes, examples } = variantOf(name);
    const before = variantOf(lab.text(`${entry}.${chooser}`)).examples;
    const dropped = keys.filter((key) => isGiven(key) && !needs.includes(key) && !takes.includes(key));
    const filled = needs.filter((key) => !isGiven(key) || before[key] && before[key] !== examples[key]);
    form.edit([
      { path: `${entry}.${chooser}`, value: name },
      ...dropped.map((key) => ({ path: `${entry}.${key}`, value: '' })),
      ...filled.map((key) => ({ path: `${entry}.${key}`, value: examples[key] || '' })),
    ]);
  };
  const { needs, takes } = variantOf(lab.text(`${entry}.${chooser}`));
  const main = [...needs, ...usual.filter((key) => takes.includes(key) && !needs.includes(key))];
  const others = keys.filter((key) => !main.includes(key) && (takes.includes(key) || isGiven(key)));
  const isTarget = (/** @type {string} */ key) => key === 'link' || key === 'node';
  return [
    form.message(entry), form.field(`${entry}.${chooser}`, { onChange: choose }),
    ...main.map((key) => isTarget(key) ? form.field(`${entry}.${key}`, { list: 'targets' }) : form.key(`${entry}.${key}`)),
    ...others.length ? [form.more(entry, others)] : [],
  ];
}

/** @param {Form} form */
export function trafficForm(form) {
  const cards = form.cards('traffic', (entry) => ({
    title: form.lab.text(`${entry}.name`) || form.lab.text(`${entry}.pattern`),
    content: variantFields(form, entry, 'pattern', ['ranks', 'tp', 'pp', 'dp', 'microbatches', 'at']),
  }));
  const add = () => form.add('traffic', { name: freeName('extra', form, 'traffic'), pattern: 'permutation', size: '1MB' });
  return [...cards, form.button('add traffic', 'Add traffic', add)];
}

/** @param {Form} form */
export function faultsForm(form) {
  const cards = form.cards('faults', (entry) => ({
    title: ['kind', 'link', 'node'].map((key) => form.lab.text(`${entry}.${key}`)).join(' '),
    content: variantFields(form, entry, 'kind', ['delay', 'at', 'for']),
  }));
  const add = () => form.add('faults', { at: '0s', kind: 'link-down', link: 'random-uplink' });
  return [...cards, form.button('add faults', 'Add a fault', add)];
}
