import { faultsForm, schemesForm, trafficForm } from './bench_entries.js';
import { settingSections, settingsForm } from './bench_settings.js';
import { append, arrange, element } from './dom.js';

/**
 * @typedef {import('./bench.js').Choice} Choice
 * @typedef {import('./bench_form.js').Form} Form
 */

/** @param {Form} form */
function fabricForm(form) {
  const given = (/** @type {string[]} */ keys) => keys.filter((key) => form.lab.value(`topology.${key}`));
  const shape = given(['fat_tree', 'tiers', 'links', 'file']);
  const counts = shape.length ? shape : [...given(['pods', 'cores']), 'leaves', 'spines', 'hosts_per_leaf', 'oversubscription'];
  const others = form.lab.keysIn('topology').filter((key) => !counts.includes(key) && key !== 'link');
  const cable = ['rate', 'delay'];
  const link = form.group('link', { title: 'link', open: true }, [
    ...form.section('topology.link', cable),
    form.more('topology.link', form.lab.keysIn('topology.link').filter((key) => !cable.includes(key))),
  ]);
  return [...form.section('topology', counts), link, form.more('topology', others, 'Other shapes and links')];
}

/** @param {Form} form */
function labForm(form) {
  const lines = form.lab.entries('expect').length;
  const expectations = Array.from({ length: lines + 1 }, (_, i) => form.field(`expect.${i}`, { label: i < lines ? `${i + 1}` : 'add' }));
  return [
    ...['name', 'description', 'seed', 'stop', 'audit'].map((key) => form.field(key)),
    form.group('expect', { title: 'expect', open: true, look: 'lines' }, [form.message('expect'), ...expectations]), form.key('mirror'),
  ];
}

/**
 * Shows one part of the lab's form at a time.
 * @param {Form} form
 * @param {Choice[]} presets
 */
export function startTabs(form, presets) {
  const sections = settingSections(form.lab);
  /** @type {Record<string, () => HTMLElement[]>} */
  const contents = {
    Fabric: () => fabricForm(form),
    Schemes: () => schemesForm(form, presets),
    Settings: () => settingsForm(form, draw),
    Traffic: () => trafficForm(form),
    Faults: () => faultsForm(form),
    Lab: () => labForm(form),
  };
  /** @type {Record<string, string>} */
  const tabOfKey = { topology: 'Fabric', schemes: 'Schemes', traffic: 'Traffic', faults: 'Faults' };
  const tabOf = (/** @type {string} */ path) => {
    const [top] = path.replace(/^schemes\.\d+\.(?=\w+\.)/, '').split('.');
    return sections.includes(top) ? 'Settings' : tabOfKey[top] || 'Lab';
  };
  let current = sessionStorage.getItem('tab') || 'Fabric';
  const buttons = Object.keys(contents).map((name) =>
    Object.assign(append(element('#tabs'), 'button', name), { type: 'button', name, onclick: () => show(name) }));

  function draw() {
    const faulty = (form.lab.check.problems || []).flatMap(({ path }) => path ? [tabOf(path)] : []);
    for (const button of buttons) {
      button.setAttribute('aria-pressed', String(button.name === current));
      button.classList.toggle('faulty', faulty.includes(button.name));
    }
    arrange(element('#form'), contents[current]());
    element('#form').toggleAttribute('inert', !form.lab.check.written);
  }

  /** @param {string} name */
  function show(name) {
    sessionStorage.setItem('tab', current = name);
    draw();
  }
  return { draw, show };
}
