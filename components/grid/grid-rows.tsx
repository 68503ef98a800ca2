import { memo } from 'react';
import type { ReactNode } from 'react';
import { Old } from '../data/age.tsx';
import { Absent } from '../ui/panel.tsx';
import type { Column } from '../ui/table.tsx';
import { HEADING } from './cursor.ts';

export interface GridColumn<T> extends Column<T> {
  /** What the cell has no room for. It shows under the pointer, and below the grid at the cursor. */
  note?: (item: T) => string | null | undefined;
}

const CELL =
  'overflow-hidden border-b px-3 text-left text-ellipsis whitespace-nowrap first:sticky first:left-0 first:z-1 first:bg-inherit first:pl-4 last:pr-4 -scroll-mb-10 scroll-ml-56 -outline-offset-2 outline-accent group-focus-visible/grid:data-cursor:outline-2';

interface Shared<T> {
  columns: GridColumn<T>[];
  /** The column of the cursor, if it is in this row, and the id that its cell must have. */
  cursor: number | undefined;
  cursorId: string;
}

function marks(place: number, cursor: number | undefined, id: string): object {
  return place === cursor ? { id, 'data-cursor': '' } : {};
}

export function HeadingRow<T>({ columns, cursor, cursorId }: Shared<T>): ReactNode {
  return (
    <tr role="row" aria-rowindex={HEADING + 2} className="bg-surface">
      {columns.map(({ name, heading, className = '' }, place) => (
        <th
          key={place}
          role="columnheader"
          {...marks(place, cursor, cursorId)}
          className={`${CELL} py-2 align-bottom text-xs font-medium text-muted ${className}`}
        >
          {heading ?? name}
        </th>
      ))}
    </tr>
  );
}

interface RowProps<T> extends Shared<T> {
  place: number;
  height: number;
  /** Undefined while it is being read. */
  item: T | undefined;
  gone: boolean;
}

function Row<T>({ columns, cursor, cursorId, place, height, item, gone }: RowProps<T>): ReactNode {
  function content({ cell }: GridColumn<T>, first: boolean): ReactNode {
    if (item !== undefined) return cell(item) ?? <Absent />;
    return (
      first && (
        <div className="h-3 w-2/3 rounded bg-line">
          <span className="sr-only">Loading</span>
        </div>
      )
    );
  }
  return (
    <tr
      role="row"
      aria-rowindex={place + 2}
      style={{ height }}
      title={gone ? 'No longer in this list' : undefined}
      className={`bg-surface hover:bg-page ${cursor === undefined ? '' : 'group-focus-visible/grid:bg-page'} ${gone ? 'text-muted line-through grayscale' : ''}`}
    >
      <Old when={gone}>
        {columns.map((column, place) => (
          <td
            key={place}
            role={place ? 'gridcell' : 'rowheader'}
            title={(item !== undefined && column.note?.(item)) || undefined}
            {...marks(place, cursor, cursorId)}
            className={`${CELL} ${column.className ?? ''}`}
          >
            {content(column, place === 0)}
          </td>
        ))}
      </Old>
    </tr>
  );
}

/** An answer shares its unchanged items with the one before it, so only changed rows are drawn again. */
export const GridRow = memo(Row) as typeof Row;

/** Takes the room of the rows that are not drawn. */
export function Spacer({ height }: { height: number }): ReactNode {
  return (
    height > 0 && (
      <tr aria-hidden style={{ height }}>
        <td />
      </tr>
    )
  );
}
