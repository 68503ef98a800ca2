import { useId, useLayoutEffect, useRef, useState } from 'react';
import type { ComponentProps, KeyboardEvent } from 'react';
import { isShortcut } from '../keyboard/single-keys.ts';
import { HEADING, moveCursor } from './cursor.ts';
import type { Cursor } from './cursor.ts';

type Handlers = Pick<ComponentProps<'div'>, 'onKeyDown' | 'onFocus' | 'onPointerDown'>;

const START: Cursor = { row: 0, column: 0 };

/** The height that the rows have, below the headings. */
function roomIn(grid: HTMLElement): number {
  return grid.clientHeight - (grid.querySelector('thead')?.offsetHeight ?? 0);
}

/**
 * The keyboard's place in a grid. The focus stays on the grid itself, as the row under the cursor may be
 * scrolled out of the document.
 */
export function useGridCursor(
  list: string,
  rows: number,
  rowHeight: number,
): { cursor: Cursor; cursorId: string; handlers: Handlers } {
  const cursorId = useId();
  const [placed, setPlaced] = useState({ list, ...START });
  const { row, column } = placed.list === list ? placed : START;
  const cursor = { row: Math.min(row, rows - 1), column };
  const byKey = useRef(false);

  useLayoutEffect(() => {
    if (!byKey.current) return;
    document.getElementById(cursorId)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    byKey.current = false;
  }, [placed, cursorId]);

  function activate(): void {
    const cell = document.getElementById(cursorId);
    const own = cell?.querySelector<HTMLElement>('a, button');
    (own ?? (cursor.row === HEADING ? null : cell?.parentElement?.querySelector('a')))?.click();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const grid = event.currentTarget;
    if (!isShortcut(event.nativeEvent)) return;
    if (event.key === 'Enter' && event.target === grid) return activate();
    const headings = [...grid.querySelectorAll('th')];
    const to = moveCursor(event.key, cursor, {
      rows,
      columns: headings.flatMap(({ offsetWidth }, place) => (offsetWidth ? [place] : [])),
      page: Math.max(1, Math.floor(roomIn(grid) / rowHeight)),
    });
    if (!to) return;
    event.preventDefault();
    grid.focus({ preventScroll: true });
    const top = Math.max(0, to.row) * rowHeight;
    grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, top + rowHeight - roomIn(grid)));
    byKey.current = true;
    setPlaced({ list, ...to });
  }

  return {
    cursor,
    cursorId,
    handlers: {
      onKeyDown,
      onFocus({ currentTarget: grid }) {
        const top = Math.max(0, cursor.row) * rowHeight - grid.scrollTop;
        if (top > -rowHeight && top < roomIn(grid)) return;
        setPlaced({ list, row: Math.ceil(grid.scrollTop / rowHeight), column });
      },
      onPointerDown({ target }) {
        const cell = (target as Element).closest<HTMLTableCellElement>('td, th');
        const index = cell?.parentElement?.getAttribute('aria-rowindex');
        if (cell && index) setPlaced({ list, row: Number(index) - 2, column: cell.cellIndex });
      },
    },
  };
}
