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
    element.addEventListener('pointermove', () => setPointed(true), { signal });
    element.addEventListener(
      'pointerleave',
      ({ pointerType }) => pointerType !== 'touch' && setPointed(false),
      { signal },
    );
    document.addEventListener(
      'pointerdown',
      (event) => setPointed(event.composedPath().includes(element)),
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
