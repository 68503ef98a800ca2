import { useCallback, useState } from 'react';
import type { RefCallback } from 'react';
import type { Paged } from '../data/use-read.ts';
import { holdRows } from './steady-rows.ts';
import type { SteadyRow } from './steady-rows.ts';

/** Whether the mouse or the keyboard's focus is on the element that gets the ref. */
function useIsBeingRead(): [boolean, RefCallback<HTMLElement>] {
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  // React's own events also come from portals, and never end when one closes under the pointer.
  const ref = useCallback((element: HTMLElement) => {
    const stop = new AbortController();
    const on = (type: string, listener: () => void): void =>
      element.addEventListener(type, listener, { signal: stop.signal });
    on('pointermove', () => setPointed(true));
    on('pointerleave', () => setPointed(false));
    on('focusin', () => setFocused(element.matches(':has(:focus-visible)')));
    on('focusout', () => setFocused(false));
    return () => {
      stop.abort();
      setPointed(false);
      setFocused(false);
    };
  }, []);
  return [pointed || focused, ref];
}

/** A page's rows, which stay in their places while they are being read. Their contents stay live. */
export function useSteadyRows<T>(
  { query, scope }: Paged<T>,
  keyOf: (item: T) => string,
  unchanging: boolean,
): [SteadyRow<T>[], RefCallback<HTMLElement>] {
  const [reading, ref] = useIsBeingRead();
  const items = query.data?.items;
  const fresh = (items ?? []).map((item) => ({ key: keyOf(item), item, gone: false }));
  const [shown, setShown] = useState({ items, scope, reading, rows: fresh });
  if (shown.items !== items || shown.scope !== scope || shown.reading !== reading) {
    const hold = reading && shown.scope === scope && shown.rows.length > 0;
    const held = unchanging ? shown.rows : holdRows(shown.rows, fresh);
    setShown({ items, scope, reading, rows: hold ? held : fresh });
  }
  return [shown.rows, ref];
}
