import type { UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import type { RouteInput } from '../../server/contract/routes.ts';
import { useRead } from '../data/use-read.ts';
import type { ItemOf } from '../data/use-read.ts';
import { fixedRows, holdRows } from '../ui/steady-rows.ts';
import type { SteadyRow } from '../ui/steady-rows.ts';

/** The lists that can be read at an offset, and by the keys of their rows. */
export type LongList = 'listGraphSummaries' | 'listBindings';

export interface Source<N extends LongList> {
  route: N;
  input: RouteInput<N>;
  /** As the route's `only` takes it. */
  keyOf: (item: ItemOf<N>) => string;
}

export interface Span {
  offset: number;
  limit: number;
}

const STEP = 20;
const MARGIN = 4;
const MOST_ROWS = 100;

/** What to read so that the rows `first` to `last` are there. It moves in steps, to spare requests. */
export function spanAround(first: number, last: number): Span {
  const offset = Math.floor(Math.max(0, first - MARGIN) / STEP) * STEP;
  const end = Math.ceil((last + MARGIN + 1) / STEP) * STEP;
  return { offset, limit: Math.min(MOST_ROWS, Math.max(2 * STEP, end - offset)) };
}

type Answer<T> = UseQueryResult<{ items: T[]; total: number }>;

export interface ListWindow<T> {
  query: Answer<T>;
  /** The place of `rows[0]` in the list. */
  offset: number;
  rows: SteadyRow<T>[];
  /** The list's order is no longer that of `rows`. */
  behind: boolean;
  catchUp(): void;
}

/**
 * The rows of a long list within `span`. While `held`, they keep their places. One that has moved out of
 * the span is then read by its key, so it stays live, and is gone only if it has left the whole list.
 */
export function useWindow<N extends LongList>(
  { route, input, keyOf }: Source<N>,
  span: Span,
  held: boolean,
): ListWindow<ItemOf<N>> {
  // An answer that was kept from an earlier visit would be held in an order that is out of date.
  const options = { keepPrevious: true, forget: true };
  const asked = { ...input, query: { ...input.query, ...span } };
  const query = useRead(route, asked, options) as Answer<ItemOf<N>>;
  const items = query.data?.items;
  const fresh = fixedRows(items ?? [], keyOf);
  const scope = JSON.stringify(asked);
  const current = { items, scope, held, offset: span.offset, rows: fresh };
  const [shown, setShown] = useState(current);
  const changed = shown.items !== items || shown.scope !== scope || shown.held !== held;
  if (changed && !query.isPlaceholderData) {
    const hold = held && shown.scope === scope;
    setShown(
      hold ? { ...current, rows: holdRows(shown.rows, fresh).slice(0, span.limit) } : current,
    );
  }

  const only = shown.rows.map(({ key }) => key).join();
  const byKey = useRead(
    route,
    { ...input, query: { ...input.query, only } },
    { enabled: shown.scope === scope && shown.rows.some(({ gone }) => gone), forget: true },
  ) as Answer<ItemOf<N>>;
  const moved = new Map(byKey.data?.items.map((item) => [keyOf(item), item]));
  const rows = shown.rows.map((row) => {
    if (!row.gone) return row;
    const item = moved.get(row.key);
    return item ? { ...row, item, gone: false } : { ...row, gone: !byKey.isPending };
  });

  return {
    query,
    offset: shown.offset,
    rows,
    behind: shown.scope === scope && only !== fresh.map(({ key }) => key).join(),
    catchUp: () => setShown(current),
  };
}
