import { useSyncExternalStore } from 'react';

const KEY = 'graphwarden-single-keys';
const readers = new Set<() => void>();
let enabled: boolean | undefined;

/** Speech input and some screen readers type letters unasked, so these shortcuts can be turned off. */
function singleKeysAreOn(): boolean {
  try {
    enabled ??= localStorage.getItem(KEY) !== 'off';
  } catch {
    // Storage throws where it is blocked.
    enabled = true;
  }
  return enabled;
}

export function setSingleKeys(on: boolean): void {
  enabled = on;
  readers.forEach((read) => read());
  localStorage.setItem(KEY, on ? 'on' : 'off');
}

function subscribe(reader: () => void): () => void {
  readers.add(reader);
  return () => readers.delete(reader);
}

export function useSingleKeys(): boolean {
  return useSyncExternalStore(subscribe, singleKeysAreOn, () => true);
}

const TAKES_KEYS =
  'input:not([type=radio], [type=checkbox]), textarea, select, [role=dialog], [role=menu]';

/** Whether a key is free to be a shortcut: not typed into something, and not the browser's own. */
export function isShortcut(event: KeyboardEvent): boolean {
  const { key, target, ctrlKey, metaKey, altKey, defaultPrevented, isComposing } = event;
  // Some layouts need AltGr for `/` and `?`, and Windows reports that as Ctrl and Alt.
  const modified = (ctrlKey || metaKey || altKey) && !event.getModifierState('AltGraph');
  if (modified || defaultPrevented || isComposing) return false;
  if (target instanceof Element && target.closest(TAKES_KEYS)) return false;
  return key.length > 1 || singleKeysAreOn();
}
