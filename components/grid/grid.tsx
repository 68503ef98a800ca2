import { useVirtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import type { ItemOf } from '../data/use-read.ts';
import { countOf } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { InGridContext } from '../ui/tab-stop.ts';
import { useIsBeingRead } from '../ui/use-being-read.ts';
import { HEADING } from './cursor.ts';
import { GridRow, HeadingRow, Spacer } from './grid-rows.tsx';
import type { GridColumn } from './grid-rows.tsx';
import { useGridCursor } from './use-grid-cursor.ts';
import { spanAround, useWindow } from './use-window.ts';
import type { ListWindow, LongList, Source, Span } from './use-window.ts';

interface Looks<T> {
  /** What a row is, such as `graph`. */
  noun: string;
  /** They must keep their identity between draws. All but one need a width. */
  columns: GridColumn<T>[];
  rowHeight?: number;
  /** Classes that bound its height, and the table's width. */
  className: string;
  /** Shown at the end of the line below the rows. */
  legend?: ReactNode;
}

/** How far the last few lists were scrolled, so that Back returns to the same rows. */
const scrolled = new Map<string, number>();
const LISTS_REMEMBERED = 20;

function remember(list: string, row: number): void {
  scrolled.delete(list);
  scrolled.set(list, row);
  for (const old of [...scrolled.keys()].slice(0, -LISTS_REMEMBERED)) scrolled.delete(old);
}

/** `columns` in the order that they had when `held` began. New ones join at the end. */
function useHeldOrder<T>(columns: GridColumn<T>[], held: boolean): GridColumn<T>[] {
  const [order, setOrder] = useState(columns);
  if (!held && order !== columns) setOrder(columns);
  return useMemo(() => {
    const places = new Map(order.map(({ name }, place) => [name, place]));
    const placeOf = ({ name }: GridColumn<T>): number => places.get(name) ?? places.size;
    return columns.toSorted((a, b) => placeOf(a) - placeOf(b));
  }, [columns, order]);
}

interface RowsProps<T> extends Looks<T> {
  list: string;
  window: ListWindow<T>;
  total: number;
  onView: (first: number, last: number) => void;
}

function Rows<T>(props: RowsProps<T>): ReactNode {
  const { list, window, total, columns, noun, rowHeight = 36, onView } = props;
  const count = Math.max(total, window.rows.length && window.offset + window.rows.length);
  const lastTop = useMemo(() => (scrolled.get(list) ?? 0) * rowHeight, [list, rowHeight]);
  const scroller = useRef<HTMLDivElement>(null);
  const { cursor, cursorId, handlers } = useGridCursor(list, count, rowHeight);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing of it is passed to what is memoized
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 2,
    // The list may have shrunk since, and a place that it cannot scroll to would leave it blank.
    initialOffset: Math.max(0, Math.min(lastTop, count * rowHeight - innerHeight)),
    // A first guess. The rows give the grid its height, so it would otherwise start with none.
    initialRect: { width: 0, height: 10 * rowHeight },
    onChange: ({ range }) => range && onView(range.startIndex, range.endIndex),
    useFlushSync: false,
  });
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: lastTop });
  }, [list, lastTop]);

  const places = virtualizer.getVirtualItems().map(({ index }) => index);
  const rowAt = (place: number) => window.rows[place - window.offset];
  const cursorIn = (place: number) => (place === cursor.row ? cursor.column : undefined);
  const item = rowAt(cursor.row)?.item;
  const note = item !== undefined && columns[cursor.column]?.note?.(item);
  return (
    <div>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={`Table of the ${noun}s`}
        aria-rowcount={count + 1}
        aria-busy={window.query.isPlaceholderData}
        aria-activedescendant={
          [HEADING, ...places].includes(cursor.row) && columns[cursor.column] ? cursorId : undefined
        }
        {...handlers}
        className={`group/grid peer relative isolate -scroll-mb-10 overflow-auto rounded-t-lg outline-none [overflow-anchor:none] ${props.className}`}
      >
        <table role="presentation" className="w-full table-fixed border-separate border-spacing-0">
          <InGridContext value>
            <thead role="rowgroup" className="sticky top-0 z-2">
              <HeadingRow columns={columns} cursor={cursorIn(HEADING)} cursorId={cursorId} />
            </thead>
            <tbody role="rowgroup">
              <Spacer height={(places[0] ?? 0) * rowHeight} />
              {places.map((place) => (
                // Keyed by place: filling the same cells again costs far less than moving them.
                <GridRow
                  key={place}
                  place={place}
                  height={rowHeight}
                  item={rowAt(place)?.item}
                  gone={rowAt(place)?.gone ?? false}
                  columns={columns}
                  cursor={cursorIn(place)}
                  cursorId={cursorId}
                />
              ))}
              <Spacer height={(count - 1 - (places.at(-1) ?? -1)) * rowHeight} />
            </tbody>
          </InGridContext>
        </table>
      </div>
      <div className="relative -mt-px flex peer-focus:[&_[data-note]]:inline peer-focus:[&_[data-yields]]:hidden h-9 items-center gap-x-4 rounded-b-lg border-t bg-surface px-4 text-xs whitespace-nowrap text-muted">
        <p className="tabular-nums">{countOf(total, noun)}</p>
        {window.behind && (
          <button type="button" className="link h-6 text-accent" onClick={() => window.catchUp()}>
            Order held while you read. Sort again
          </button>
        )}
        <p aria-live="polite" className="min-w-0 flex-1 truncate text-ink">
          <span data-note className="hidden">
            {note}
          </span>
        </p>
        <div data-yields={note ? '' : undefined}>{props.legend}</div>
      </div>
    </div>
  );
}

/** A list of any length. Only the rows in view are read and drawn, and all have one height. */
export function Grid<N extends LongList>({
  source,
  empty,
  columns: asked,
  ...looks
}: Looks<ItemOf<N>> & { source: Source<N>; empty: ReactNode }): ReactNode {
  const list = JSON.stringify([source.route, source.input]);
  const opening = (): Span & { list: string; atTop: boolean } => {
    const first = scrolled.get(list) ?? 0;
    return { list, atTop: first === 0, ...spanAround(first, first + 20) };
  };
  const [view, setView] = useState(opening);
  if (view.list !== list) setView(opening());
  const [reading, ref] = useIsBeingRead();
  const held = reading || !view.atTop;
  const window = useWindow(source, { offset: view.offset, limit: view.limit }, held);
  const columns = useHeldOrder(asked, held);

  function onView(first: number, last: number): void {
    remember(list, first);
    const now = { list, atTop: first === 0, ...spanAround(first, last) };
    setView((was) => (JSON.stringify(was) === JSON.stringify(now) ? was : now));
  }

  return (
    <div ref={ref}>
      <Loaded query={window.query} what={`the ${looks.noun}s`}>
        {({ total }) =>
          total || window.rows.length ? (
            <Rows {...looks} {...{ list, window, total, columns, onView }} />
          ) : (
            empty
          )
        }
      </Loaded>
    </div>
  );
}
