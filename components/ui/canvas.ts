/** A canvas knows nothing of the page's variables, so each colour is read from an element. */
export function colourIn(element: HTMLElement, name: string): string {
  element.style.color = `var(--color-${name})`;
  return getComputedStyle(element).color;
}

/** Calls `redraw` when the theme changes. Gives the function that stops that. */
export function onThemeChange(redraw: () => void): () => void {
  const switches = new MutationObserver(redraw);
  const system = matchMedia('(prefers-color-scheme: dark)');
  switches.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  system.addEventListener('change', redraw);
  return () => {
    switches.disconnect();
    system.removeEventListener('change', redraw);
  };
}
