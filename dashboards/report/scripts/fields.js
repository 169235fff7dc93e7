import { append } from './dom.js';

/** @typedef {import('./types.js').Field} Field */

let rowsMade = 0;

/**
 * One key of a lab as a labelled control. Its help shows while it has the focus. An empty value stands for the default.
 * @param {Field} field
 * @param {{label?: string, suggestions?: string[]}} [options]
 */
export function fieldRow(field, options = {}) {
  const { label = field.path.replace(/.*\./, ''), suggestions } = options;
  const id = `field-${++rowsMade}`;
  const row = Object.assign(document.createElement('div'), { className: 'field' });
  Object.assign(append(row, 'label', label), { htmlFor: id, title: field.help || '' });
  const choices = field.type === 'boolean' ? ['true', 'false'] : field.choices;
  const control = choices ? append(row, 'select') : append(row, 'input');
  control.id = id;
  if (control instanceof HTMLSelectElement) {
    control.append(...['', ...choices || []].map((choice) => new Option(choice, choice)));
  } else {
    Object.assign(control, { type: 'text', autocomplete: 'off', spellcheck: false });
  }
  if (suggestions) {
    Object.assign(append(row, 'datalist'), { id: `${id}-list` }).append(...suggestions.map((text) => new Option(text)));
    control.setAttribute('list', `${id}-list`);
  }
  const error = Object.assign(append(row, 'p', '', 'error'), { id: `${id}-error` });
  append(row, 'p', field.help, 'help note').id = `${id}-help`;
  control.setAttribute('aria-describedby', `${id}-error ${id}-help`);

  return {
    row,
    control,
    /**
     * @param {string} value
     * @param {string} [usual] what an empty value comes to
     */
    show(value, usual = '') {
      if (control instanceof HTMLSelectElement) {
        control.options[0].text = usual ? `${usual} (default)` : '';
        if (!Array.from(control.options).some((option) => option.value === value)) {
          control.append(new Option(value, value));
        }
      } else {
        control.placeholder = usual;
      }
      control.value = value;
      row.classList.toggle('given', value !== '');
    },
    /** @param {string} message empty if all is well */
    complain(message) {
      error.textContent = message;
      control.setAttribute('aria-invalid', String(message !== ''));
    },
  };
}
