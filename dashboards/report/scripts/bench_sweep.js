import { roughTime } from './bench_jobs.js';
import { linkTo } from './bench_route.js';
import { arrange, element } from './dom.js';

/**
 * @typedef {import('./bench_draft.js').Draft} Draft
 * @typedef {import('./bench_form.js').Form} Form
 * @typedef {import('./bench_jobs.js').Jobs} Jobs
 * @typedef {import('./bench_lab.js').LabValues} LabValues
 */

/**
 * The keys that can be swept, as --set names them, each with its path in the forms.
 * @param {LabValues} lab
 * @param {string} path
 * @param {string} name
 * @returns {[string, string][]}
 */
function sweptKeys(lab, path = '', name = '') {
  return lab.keysIn(path).flatMap((key) => {
    const [inner, innerName] = path ? [`${path}.${key}`, `${name}.${key}`] : [key, key];
    const { type = '' } = lab.field(inner) || {};
    if (type === 'list') {
      return lab.entries(inner).slice(0, 40).flatMap((_, i) => {
        const own = lab.text(`${inner}.${i}.name`);
        return sweptKeys(lab, `${inner}.${i}`, `${innerName}.${/^[a-z][\w-]*$/i.test(own) ? own : i}`);
      });
    }
    const isLabel = ['format', 'name', 'description', 'seed', 'expect', 'base'].includes(key);
    return type === 'section' ? sweptKeys(lab, inner, innerName) : isLabel ? [] : [/** @type {[string, string]} */ ([innerName, inner])];
  });
}

/**
 * Values to start from: a key's choices, or its present value halved and doubled.
 * @param {LabValues} lab
 * @param {string} path
 */
function suggestValues(lab, path) {
  const { choices, type = '' } = lab.field(path) || {};
  if (choices || type === 'boolean') {
    return (choices || ['false', 'true']).join(', ');
  }
  const [, digits, unit] = /^(?:auto: )?([\d.]+) ?([a-zµ%]*)/i.exec(lab.text(path) || lab.usual(path)) || [];
  const isWhole = /^\d+$/.test(digits) && /^B?$/.test(unit);
  const values = [0.25, 0.5, 1, 2, 4].map((factor) => Number((factor * Number(digits)).toPrecision(6)))
    .filter((value) => value > 0 && (!isWhole || Number.isInteger(value)) && (unit !== '%' || value <= 100));
  return values.map((value) => value + unit).join(', ');
}

/**
 * The dialog that sweeps one key of the draft.
 * @param {Form} form
 * @param {Draft} draft
 * @param {Jobs} jobs
 * @param {(link: string) => void} show
 */
export function startSweepDialog(form, draft, jobs, show) {
  const { lab } = form;
  const dialog = /** @type {any} */ (element('#sweep-dialog'));
  const [key, values, seeds] = ['key', 'values', 'seeds'].map((name) => /** @type {HTMLInputElement} */ (element(`#sweep-${name}`)));
  /** @type {Map<string, string>} */
  let paths = new Map();

  function estimate() {
    const rounds = values.value.split(',').filter((value) => value.trim()).length * (seeds.valueAsNumber || 0);
    element('#sweep-estimate').textContent = lab.sound && rounds ?
      `${rounds * lab.schemes().length} runs, about ${roughTime(rounds * lab.sound.estimate.sweepSeconds)}` : '';
    element('#sweep-error').textContent = '';
  }
  key.oninput = () => {
    const path = paths.get(key.value.trim());
    values.value = path ? suggestValues(lab, path) : values.value;
    estimate();
  };
  values.oninput = seeds.oninput = estimate;

  let offered = 'none yet';
  element('#sweep').onclick = () => {
    paths = new Map(sweptKeys(lab));
    arrange(element('#sweep-keys'), [...paths.keys()].map((name) => new Option(name)));
    if (form.lastPath !== offered) {
      offered = form.lastPath;
      [key.value] = [...paths].find(([, path]) => path === offered) || ['switch.buffer'];
      values.value = suggestValues(lab, paths.get(key.value) || '');
    }
    estimate();
    dialog.showModal();
  };

  const start = /** @type {HTMLButtonElement} */ (element('#sweep-start'));
  element('#sweep-form').onsubmit = async (event) => {
    event.preventDefault();
    start.disabled = true;
    try {
      const sweep = { key: key.value.trim(), values: values.value, seeds: seeds.valueAsNumber };
      const { number, ended } = await jobs.start({ draft: draft.now, base: draft.now.base, sweep });
      const { error } = jobs.listing.jobs.find((job) => job.number === number) || {};
      if (error) {
        jobs.dismiss(number);
        throw new Error(error);
      }
      dialog.close();
      const [link, { text }] = [location.hash, draft.now];
      // Whoever has gone on to another view or lab finds the sweep in the history.
      ended.then(({ id }) => id && location.hash === link && draft.now.text === text && show(linkTo('sweep', id)));
    } catch (error) {
      element('#sweep-error').textContent = /** @type {Error} */ (error).message;
    }
    start.disabled = false;
  };
}
