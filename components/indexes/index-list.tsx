import type { ReactNode } from 'react';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import { addressOf, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useLatest } from '../data/index-feed.ts';
import { usePaged } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import { FilterBar, SearchFilter } from '../ui/filters.tsx';
import { formatCount, formatRate, formatSpan, inWords } from '../ui/format.ts';
import { GraphLink, TextLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { backlogWords, drainWords } from './figures.ts';

const FIGURE = 'w-24 whitespace-nowrap';

export const NAME_COLUMN: Column<IndexView> = {
  name: 'Index',
  className: 'min-w-28 wrap-anywhere',
  cell: ({ cluster, graph, name }) => (
    <TextLink href={addressOf.index(cluster, graph, name)}>{name}</TextLink>
  ),
};

export const STATUS_COLUMNS: Column<IndexView>[] = [
  {
    name: 'State',
    className: 'w-36',
    cell: ({ state, unprotected }) => (
      <span title={unprotected?.message}>
        <StateBadge state={state} />
      </span>
    ),
  },
  {
    name: 'Backlog',
    className: FIGURE,
    cell: ({ backlog, unprotected }) => backlogWords(backlog, unprotected !== null),
  },
  {
    name: 'Oldest',
    className: `${FIGURE} max-sm:hidden`,
    cell: ({ backlog, oldestMs }) => (backlog ? formatSpan(oldestMs) : null),
  },
  { name: 'In', className: `${FIGURE} max-xl:hidden`, cell: ({ inRate }) => formatRate(inRate) },
  { name: 'Out', className: `${FIGURE} max-xl:hidden`, cell: ({ outRate }) => formatRate(outRate) },
  {
    name: 'Drains in',
    className: 'w-28 whitespace-nowrap max-lg:hidden',
    cell: (index) => (index.backlog ? drainWords(index) : null),
  },
  {
    name: 'Dead letters',
    className: `${FIGURE} max-sm:hidden`,
    cell: ({ deadLetters }) => formatCount(deadLetters),
  },
  { name: 'Mode', className: 'w-24 text-muted max-lg:hidden', cell: ({ mode }) => inWords(mode) },
];

const COLUMNS: Column<IndexView>[] = [
  NAME_COLUMN,
  {
    name: 'Graph',
    className: 'whitespace-nowrap',
    cell: ({ graph }) => <GraphLink graph={graph} />,
  },
  ...STATUS_COLUMNS,
];

export function IndexList(): ReactNode {
  const search = useParam('search');
  const paged = usePaged('listIndexes', {
    params: { cluster: useCluster().name },
    query: { search, sort: 'trouble' },
  });
  const latest = useLatest();
  return (
    <Page title="Indexes">
      <FilterBar>
        <SearchFilter param="search" label="Search by index or graph" />
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the indexes"
          keyOf={({ uid }) => uid}
          columns={COLUMNS.map((column) => ({
            ...column,
            cell: (index: IndexView) => column.cell(latest(index)),
          }))}
          empty={
            search ? (
              <Empty title="No index matches this search" />
            ) : (
              <Empty title="No search indexes yet">
                Add one under <code className="text-xs">search</code> in a graph’s schema.
              </Empty>
            )
          }
        />
      </div>
    </Page>
  );
}
