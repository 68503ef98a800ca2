import type { ReactNode } from 'react';
import { graphState } from '../../server/contract/status.ts';
import type { GraphStatus } from '../../server/contract/status.ts';
import type { GraphRow } from '../../server/contract/views.ts';
import { useChoice, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import { FilterBar, SearchFilter, SelectFilter, TabFilter } from '../ui/filters.tsx';
import { inWords, sumOf } from '../ui/format.ts';
import { GraphLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { StateBadge, Tag } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { NewGraph } from './graph-controls.tsx';

export function readyOn({ ready, total, unknown }: GraphStatus): string {
  return `${ready} of ${total}${unknown ? `, ${unknown} unknown` : ''}`;
}

function problemOf({ state, error, replicas }: GraphStatus): string | null {
  if (error !== null || state !== 'DEGRADED') return error;
  const behind = replicas.filter(({ state }) => state !== 'READY' && state !== 'UNKNOWN');
  return (
    behind.map(({ id, state }) => `${id} is ${state.toLowerCase()}`).join(', ') ||
    'No replica is in service'
  );
}

export function NoGraphs(): ReactNode {
  return (
    <Empty title="No graphs yet">
      Graphs appear here as they are created, or found on the cluster’s servers.
    </Empty>
  );
}

const COLUMNS: Column<GraphRow>[] = [
  {
    name: 'Graph',
    className: 'w-64 whitespace-nowrap',
    cell: (graph) => (
      <>
        <GraphLink graph={graph} /> {graph.origin === 'adopted' && <Tag>Adopted</Tag>}
      </>
    ),
  },
  { name: 'State', className: 'w-32', cell: ({ status }) => <StateBadge state={status.state} /> },
  { name: 'Ready on', className: 'w-28 whitespace-nowrap', cell: ({ status }) => readyOn(status) },
  {
    name: 'Problem',
    className: 'max-w-0 truncate text-muted normal-nums max-lg:hidden',
    cell: ({ status }) => {
      const problem = problemOf(status);
      return problem && <span title={problem}>{problem}</span>;
    },
  },
  { name: 'Generation', className: 'w-24 max-sm:hidden', cell: ({ generation }) => generation },
  {
    name: 'Created',
    className: 'w-28 text-muted max-sm:hidden',
    cell: ({ createdAt }) => <Ago at={createdAt} />,
  },
];

export function GraphList(): ReactNode {
  const cluster = useCluster();
  const params = { cluster: cluster.name };
  const query = {
    search: useParam('search'),
    state: useChoice('state', graphState.options),
    space: useParam('space'),
  };
  const paged = usePaged('listGraphs', { params, query });
  const spaces = useRead('listSpaces', { params }).data?.items.map(({ name }) => name) ?? [];
  const tabs = graphState.options.map((value) => ({
    value,
    label: inWords(value),
    count: cluster.graphs[value],
  }));
  return (
    <Page title="Graphs" actions={<NewGraph />}>
      <FilterBar>
        <SearchFilter param="search" label="Search by name" />
        <TabFilter
          param="state"
          label="State"
          current={query.state}
          tabs={[{ value: undefined, label: 'All', count: sumOf(cluster.graphs) }, ...tabs]}
        />
        {(spaces.length > 1 || query.space) && (
          <SelectFilter
            param="space"
            label="Graph space"
            any="All spaces"
            choices={spaces}
            wordsFor={String}
          />
        )}
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the graphs"
          keyOf={({ uid }) => uid}
          columns={COLUMNS}
          empty={
            Object.values(query).some(Boolean) ? (
              <Empty title="No graph matches these filters" />
            ) : (
              <NoGraphs />
            )
          }
        />
      </div>
    </Page>
  );
}
