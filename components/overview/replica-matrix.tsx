import { useMemo } from 'react';
import type { ReactNode } from 'react';
import { bindingState, graphState } from '../../server/contract/state/status.ts';
import { useChoice, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useReplicas } from '../data/replicas.ts';
import { graphSource, NoGraphs, useGraphCounts } from '../graphs/graph-columns.tsx';
import { Grid } from '../grid/grid.tsx';
import { FilterBar, SearchFilter, TabFilter } from '../ui/filters.tsx';
import { sumOf } from '../ui/format.ts';
import { AllClear, Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { headingsOf, matrixColumns, ROOM_FOR_WORDS } from './matrix-columns.tsx';
import type { Heading } from './matrix-columns.tsx';

const NOT_READY = graphState.options.filter((state) => state !== 'READY').join();

const LEGEND = (
  <p aria-hidden className="flex gap-1 max-xl:hidden">
    {[...bindingState.options, 'draining' as const].map((state) => (
      <StateBadge key={state} state={state} form="legend" />
    ))}
  </p>
);

export function ReplicaMatrix(): ReactNode {
  const cluster = useCluster().name;
  const search = useParam('search');
  const graphs = useGraphCounts({ search });
  const show = useChoice('show', ['trouble'] as const);
  const replicas = useReplicas(cluster);
  // New columns draw every cell again, so they are made only when a heading has changed.
  const headings = JSON.stringify(headingsOf(replicas.data?.items ?? []));
  const columns = useMemo(() => matrixColumns(JSON.parse(headings) as Heading[]), [headings]);
  const filters = (
    <FilterBar>
      <SearchFilter param="search" label="Search by name" />
      <TabFilter
        param="show"
        label="Show"
        current={show}
        tabs={[
          { value: undefined, label: 'All', count: sumOf(graphs) },
          { value: 'trouble', label: 'Not ready', count: sumOf(graphs) - graphs.READY },
        ]}
      />
    </FilterBar>
  );
  return (
    <Panel title="Graphs by replica" aside={filters}>
      <Loaded query={replicas} what="the replicas">
        {({ total }) => (
          <Grid
            source={graphSource(cluster, { sort: 'trouble', search, state: show && NOT_READY })}
            noun="graph"
            columns={columns}
            rowHeight={32}
            className="max-h-[max(22rem,calc(100dvh-24.5rem))]"
            legend={total > ROOM_FOR_WORDS && LEGEND}
            empty={
              show && !search ? (
                <AllClear>Every graph is ready</AllClear>
              ) : (
                <NoGraphs filtered={search !== undefined} />
              )
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
