import { post } from './api.js';
import { alertOf } from './bench_alert.js';
import { append, arrange, element } from './dom.js';

/** @typedef {import('./bench.js').Choices} Choices */

/** That of a lab file. */
const mostBytes = 2 * 1024 * 1024;

/**
 * The dialog that opens a built-in lab, one in the workbench's folder, or one that the browser reads.
 * @param {(origin: object) => void} open
 */
export function startOpenDialog(open) {
  const dialog = /** @type {any} */ (element('#open-dialog'));
  const item = (/** @type {string} */ name, /** @type {string} */ summary, /** @type {object} */ origin) => {
    const li = document.createElement('li');
    const button = Object.assign(append(li, 'button'), { name });
    append(button, 'b', name);
    append(button, 'span', summary, 'note');
    button.onclick = () => {
      dialog.close();
      open(origin);
    };
    return li;
  };

  const show = (/** @type {Choices} */ { folder, files, labs }) => {
    element('#folder').textContent = folder;
    arrange(element('#own-labs'), files.map((file) => item(file, '', { file })));
    if (files.length === 0) {
      append(element('#own-labs'), 'li', 'There are no lab files here. Put yours in this folder, with the files that they name.', 'note');
    }
    arrange(element('#built-in-labs'), labs.map(({ name, summary }) => item(name, summary, { builtIn: name })));
    dialog.showModal();
  };
  element('#open').onclick = () => post('/api/choices').then(show, alertOf);

  const upload = /** @type {HTMLInputElement} */ (element('#upload'));
  upload.onchange = () => {
    const [file] = Array.from(upload.files || []);
    upload.value = '';
    dialog.close();
    if (file.size > mostBytes) {
      alertOf(new Error(`${file.name} is larger than 2MiB; give a shorter lab file`));
      return;
    }
    // The server gets the bytes, since it knows the encodings that editors use.
    const reader = new FileReader();
    reader.onload = () => open({ file: file.name, content: String(reader.result).replace(/^[^,]*,?/, '') });
    reader.onerror = () => alertOf(new Error(`${file.name} cannot be read; choose another file`));
    reader.readAsDataURL(file);
  };
}
