import type { ReactNode } from 'react';
import type { RouteInput } from '../../server/contract/routes.ts';
import type { GraphStatus } from '../../server/contract/state/status.ts';
import type { ClusterView, GraphSummary } from '../../server/contract/state/views.ts';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import type { GridColumn } from '../grid/grid-rows.tsx';
import type { Source } from '../grid/use-window.ts';
import type { ShownBinding } from '../replicas/use-shown-binding.ts';
import { GraphLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { Ago } from '../ui/time.tsx';

export function graphSource(
  cluster: string,
  query: RouteInput<'listGraphSummaries'>['query'],
): Source<'listGraphSummaries'> {
  return {
    route: 'listGraphSummaries',
    input: { params: { cluster }, query },
    keyOf: ({ uid }) => uid,
  };
}

/** The graphs that a list shows, by state. */
export function useGraphCounts(filter: { search?: string; space?: string }): ClusterView['graphs'] {
  const { name: cluster, graphs } = useCluster();
  const enabled = Object.values(filter).some(Boolean);
  const { data } = useRead(
    'listGraphSummaries',
    { params: { cluster }, query: { ...filter, limit: 1 } },
    { enabled, keepPrevious: true },
  );
  return (enabled && data?.states) || graphs;
}

export function readyOn({ ready, total, unknown }: Omit<GraphStatus, 'replicas'>): string {
  return `${ready} of ${total}${unknown ? `, ${unknown} unknown` : ''}`;
}

function problemOf({ state, error, bindings }: GraphSummary, shown: ShownBinding): string | null {
  if (error !== null || state !== 'DEGRADED') return error;
  const behind = Object.entries(bindings).filter(([, one]) => one !== 'READY' && one !== 'UNKNOWN');
  return (
    behind.map(([id, one]) => `${id} is ${shown(id, one)?.toLowerCase() ?? 'absent'}`).join(', ') ||
    'No replica is in service'
  );
}

export function NoGraphs({ filtered }: { filtered: boolean }): ReactNode {
  if (filtered) return <Empty title="No graph matches these filters" />;
  return (
    <Empty title="No graphs yet">
      Graphs appear here as they are created, or found on the cluster’s servers.
    </Empty>
  );
}

export const GRAPH_COLUMN: GridColumn<GraphSummary> = {
  name: 'Graph',
  className: 'w-32 sm:w-52',
  cell: (graph) => <GraphLink graph={graph} cut />,
  note: ({ space, name }) => `${space}/${name}`,
};

export function graphColumns(shown: ShownBinding): GridColumn<GraphSummary>[] {
  const problem = (graph: GraphSummary): string | null => problemOf(graph, shown);
  return [
    { ...GRAPH_COLUMN, className: 'lg:w-60' },
    { name: 'State', className: 'w-30 sm:w-32', cell: ({ state }) => <StateBadge state={state} /> },
    { name: 'Ready on', className: 'w-24 sm:w-28', cell: readyOn, note: readyOn },
    {
      name: 'Problem',
      className: 'text-muted normal-nums max-lg:hidden',
      cell: problem,
      note: problem,
    },
    { name: 'Generation', className: 'w-24 max-xl:hidden', cell: ({ generation }) => generation },
    {
      name: 'Origin',
      className: 'w-44 text-muted max-sm:hidden',
      cell: ({ origin, createdAt }) => (
        <>
          {origin === 'adopted' ? 'Adopted' : 'Created'} <Ago at={createdAt} />
        </>
      ),
    },
  ];
}
