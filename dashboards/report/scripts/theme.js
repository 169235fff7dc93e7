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
  system.onchange = () => apply(system.matches);
  button.onclick = () => {
    system.onchange = null;
    apply(button.getAttribute('aria-pressed') !== 'true');
  };
  apply(system.matches);
}
