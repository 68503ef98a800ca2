const KEY = 'graphwarden-theme';

/** Runs before the first paint. Storage throws where it is blocked, and the system's theme then holds. */
export const RESTORE_THEME = `try{document.documentElement.dataset.theme=localStorage.getItem('${KEY}')||''}catch{}`;

/** Switches between light and dark. Choosing the system's theme goes back to following the system. */
export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  dataset.theme = next === system ? '' : next;
  localStorage.setItem(KEY, dataset.theme);
}
