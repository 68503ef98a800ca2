import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Paged } from '../data/use-read.ts';
import { Button } from './button.tsx';
import { formatCount } from './format.ts';
import { Empty, Loaded } from './loaded.tsx';
import type { SteadyRow } from './steady-rows.ts';
import { useSteadyRows } from './use-steady-rows.ts';

export interface ListProps<T> {
  paged: Paged<T>;
  /** What the list holds, such as `the graphs`. */
  what: string;
  keyOf: (item: T) => string;
  empty: ReactNode;
  /** Its rows never change, as in a log: it simply stands still while it is being read. */
  unchanging?: boolean;
}

/** A list that has no further pages. `filter` names it. */
export function onePage<T>(query: Paged<T>['query'], filter: unknown): Paged<T> {
  return {
    query,
    scope: query.isPlaceholderData ? undefined : JSON.stringify(filter),
    offset: 0,
    previous: undefined,
    next: undefined,
  };
}

function Pager<T>({ paged }: { paged: Paged<T> }): ReactNode {
  const { query, offset, previous, next } = paged;
  const shown = query.data?.items.length ?? 0;
  const total = query.data?.total;
  if (!previous && !query.data?.next) return null;
  return (
    <div className="flex items-center gap-1 border-t py-1.5 pr-2 pl-4">
      <p className="flex-1 text-muted tabular-nums">
        {shown > 0 && `${formatCount(offset + 1)}–${formatCount(offset + shown)}`}
        {shown > 0 && total !== undefined && ` of ${formatCount(total)}`}
      </p>
      <Button look="quiet" icon={ChevronLeft} disabled={!previous} onClick={previous}>
        Previous
      </Button>
      <Button look="quiet" disabled={!next} onClick={next}>
        Next <ChevronRight />
      </Button>
    </div>
  );
}

/** What every list has: its loading, empty and error states, steady rows, and a way to the next page. */
export function PagedList<T>({
  paged,
  what,
  keyOf,
  empty,
  unchanging = false,
  children,
}: ListProps<T> & { children: (rows: SteadyRow<T>[]) => ReactNode }): ReactNode {
  const [rows, ref] = useSteadyRows(paged, keyOf, unchanging);
  const newest = paged.query.data?.items[0];
  const paused = unchanging && newest !== undefined && rows[0]?.key !== keyOf(newest);
  const nothing = paged.previous ? <Empty title="Nothing is left on this page" /> : empty;
  return (
    <Loaded query={paged.query} what={what}>
      {() => (
        <>
          <div ref={ref} aria-busy={paged.query.isPlaceholderData} className="relative">
            {paused && (
              <p className="absolute -top-2.5 left-1/2 z-10 -translate-x-1/2 rounded-full bg-accent-soft px-2.5 py-0.5 text-xs whitespace-nowrap text-accent">
                Newer events wait while you read
              </p>
            )}
            {rows.length ? children(rows) : nothing}
          </div>
          <Pager paged={paged} />
        </>
      )}
    </Loaded>
  );
}
