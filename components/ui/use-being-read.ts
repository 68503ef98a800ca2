import { useCallback, useState } from 'react';
import type { RefCallback } from 'react';

/**
 * Whether the mouse or the keyboard's focus is on the element that gets the ref. A finger cannot rest
 * on it, so a touch counts until the next one elsewhere.
 */
export function useIsBeingRead(): [boolean, RefCallback<HTMLElement>] {
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  // React's own events also come from portals, and never end when one closes under the pointer.
  const ref = useCallback((element: HTMLElement) => {
    const stop = new AbortController();
    const { signal } = stop;
    const noteFocus = (): void => setFocused(element.matches(':has(:focus-visible)'));
    const notePointer = (event: Event): void => setPointed(event.composedPath().includes(element));
    // Only the pointer's own moves count. A shift of the page also makes it leave an element, for a frame.
    document.addEventListener('pointermove', notePointer, { signal });
    document.addEventListener('pointerdown', notePointer, { signal });
    document.documentElement.addEventListener(
      'pointerleave',
      ({ pointerType }) => pointerType !== 'touch' && setPointed(false),
      { signal },
    );
    element.addEventListener('focusin', noteFocus, { signal });
    element.addEventListener('keyup', noteFocus, { signal });
    element.addEventListener('focusout', () => setFocused(false), { signal });
    return () => {
      stop.abort();
      setPointed(false);
      setFocused(false);
    };
  }, []);
  return [pointed || focused, ref];
}
