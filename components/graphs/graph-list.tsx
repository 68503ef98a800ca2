import { useMemo } from 'react';
import type { ReactNode } from 'react';
import { limits } from '../../server/contract/limits.ts';
import { graphState } from '../../server/contract/state/status.ts';
import { useChoice, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Grid } from '../grid/grid.tsx';
import { useShownBinding } from '../replicas/use-shown-binding.ts';
import { Page } from '../shell/page.tsx';
import { FilterBar, SearchFilter, SelectFilter, TabFilter } from '../ui/filters.tsx';
import { inWords, sumOf } from '../ui/format.ts';
import { graphColumns, graphSource, NoGraphs, useGraphCounts } from './graph-columns.tsx';
import { NewGraph } from './graph-controls.tsx';

/** A phone shows only the first few. */
const TAB_ORDER = ['FAILED', 'DEGRADED', 'READY', 'CREATING', 'PENDING', 'DROPPING'] as const;

export function GraphList(): ReactNode {
  const cluster = useCluster();
  const params = { cluster: cluster.name };
  const query = {
    search: useParam('search'),
    state: useChoice('state', graphState.options),
    space: useParam('space'),
  };
  const sort = useChoice('sort', ['trouble'] as const);
  const spaces =
    useRead('listSpaces', { params, query: { limit: limits.pageSize } }).data?.items.map(
      ({ name }) => name,
    ) ?? [];
  const shown = useShownBinding();
  const columns = useMemo(() => graphColumns(shown), [shown]);
  const counts = useGraphCounts({ search: query.search, space: query.space });
  const tabs = TAB_ORDER.map((value) => ({
    value,
    label: inWords(value),
    count: counts[value],
  }));
  return (
    <Page title="Graphs" actions={<NewGraph />}>
      <FilterBar>
        <SearchFilter param="search" label="Search by name" />
        <TabFilter
          param="state"
          label="State"
          current={query.state}
          tabs={[{ value: undefined, label: 'All', count: sumOf(counts) }, ...tabs]}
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
        <SelectFilter
          param="sort"
          label="Order"
          any="By name"
          choices={['trouble']}
          wordsFor={() => 'Trouble first'}
        />
      </FilterBar>
      <div className="card">
        <Grid
          source={graphSource(cluster.name, { ...query, sort })}
          noun="graph"
          columns={columns}
          className="max-h-[max(22rem,calc(100dvh-11rem))]"
          empty={<NoGraphs filtered={Object.values(query).some(Boolean)} />}
        />
      </div>
    </Page>
  );
}
