import { element } from './dom.js';

/**
 * Follows the system's theme until the user chooses one. A page within another of ours follows that.
 * @param {() => void} onChange
 */
export function startTheme(onChange) {
  const root = document.documentElement;
  const button = element('#theme');
  const apply = (/** @type {boolean} */ dark) => {
    root.classList.toggle('dark', dark);
    button.setAttribute('aria-pressed', String(dark));
    onChange();
  };
  if (window.frameElement) {
    const outer = window.frameElement.ownerDocument.documentElement;
    const follow = () => apply(outer.classList.contains('dark'));
    const observer = new MutationObserver(follow);
    observer.observe(outer, { attributeFilter: ['class'] });
    addEventListener('pagehide', () => observer.disconnect());
    root.classList.add('embedded');
    follow();
    return;
  }
  const system = matchMedia('(prefers-color-scheme: dark)');
  // A report in a file may be denied any storage.
  const storage = location.protocol === 'http:' ? sessionStorage : null;
  let chosen = storage && storage.getItem('theme');
  const follow = () => apply(chosen ? chosen === 'dark' : system.matches);
  system.onchange = follow;
  button.onclick = () => {
    chosen = root.classList.contains('dark') ? 'light' : 'dark';
    if (storage) {
      storage.setItem('theme', chosen);
    }
    follow();
  };
  follow();
}
