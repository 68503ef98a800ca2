import type { ReactNode } from 'react';
import { Old } from '../data/age.tsx';
import { ROW } from '../keyboard/rows.ts';
import { PagedList } from './paged-list.tsx';
import type { ListProps } from './paged-list.tsx';
import { Absent } from './panel.tsx';
import type { SteadyRow } from './steady-rows.ts';

export interface Column<T> {
  name: string;
  /** Drawn in place of the name. */
  heading?: ReactNode;
  cell: (item: T) => ReactNode;
  /** Classes for its heading and cells. A width keeps it from moving as its contents change. */
  className?: string;
}

/** All but the `cell` of a last column that holds a button. */
export const ACTION_COLUMN = {
  name: 'Action',
  heading: <span className="sr-only">Action</span>,
  className: 'w-34 text-right!',
};

interface Props<T> {
  what: string;
  columns: Column<T>[];
  rows: SteadyRow<T>[];
}

const CELL = 'px-3 text-left first:pl-4 last:pr-4';

/** The first column names the row. */
export function Table<T>({ what, columns, rows }: Props<T>): ReactNode {
  return (
    // It scrolls sideways when narrow, and a keyboard must be able to do that too.
    <div
      role="group"
      aria-label={`Table of ${what}`}
      tabIndex={0}
      className="relative overflow-x-auto rounded-lg"
    >
      <table className="w-full">
        <thead className="sticky top-0 z-1 bg-surface">
          <tr>
            {columns.map(({ name, heading, className = '' }) => (
              <th
                key={name}
                scope="col"
                className={`${CELL} py-2 text-xs font-medium whitespace-nowrap text-muted ${className}`}
              >
                {heading ?? name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, item, gone }) => (
            <tr
              key={key}
              {...ROW}
              title={gone ? 'No longer on this page' : undefined}
              className={`h-9.5 border-t hover:bg-page ${gone ? 'text-muted line-through grayscale' : ''}`}
            >
              <Old when={gone}>
                {columns.map(({ name, cell, className = '' }, place) => {
                  const Cell = place ? 'td' : 'th';
                  return (
                    <Cell
                      key={name}
                      scope={place ? undefined : 'row'}
                      className={`${CELL} py-1.5 font-normal ${className}`}
                    >
                      {cell(item) ?? <Absent />}
                    </Cell>
                  );
                })}
              </Old>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function PagedTable<T>({
  columns,
  ...list
}: ListProps<T> & { columns: Column<T>[] }): ReactNode {
  return (
    <PagedList {...list}>
      {(rows) => <Table what={list.what} columns={columns} rows={rows} />}
    </PagedList>
  );
}
