import { useState } from 'react';
import type { RefCallback } from 'react';
import type { Paged } from '../data/use-read.ts';
import { fixedRows, holdRows } from './steady-rows.ts';
import type { SteadyRow } from './steady-rows.ts';
import { useIsBeingRead } from './use-being-read.ts';

/** A page's rows, which stay in their places while they are being read. Their contents stay live. */
export function useSteadyRows<T>(
  { query, scope }: Paged<T>,
  keyOf: (item: T) => string,
  unchanging: boolean,
): [SteadyRow<T>[], RefCallback<HTMLElement>] {
  const [reading, ref] = useIsBeingRead();
  const items = query.data?.items;
  const fresh = fixedRows(items ?? [], keyOf);
  const [shown, setShown] = useState({ items, scope, reading, rows: fresh });
  if (shown.items !== items || shown.scope !== scope || shown.reading !== reading) {
    const hold = reading && shown.scope === scope && shown.rows.length > 0;
    const held = unchanging ? shown.rows : holdRows(shown.rows, fresh);
    setShown({ items, scope, reading, rows: hold ? held : fresh });
  }
  return [shown.rows, ref];
}
