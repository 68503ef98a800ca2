import type { ReactNode } from 'react';
import { bindingState } from '../../server/contract/status.ts';
import type { GraphRow } from '../../server/contract/views.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { NoGraphs } from '../graphs/graph-list.tsx';
import { GraphLink, MoreLink, ReplicaLink } from '../ui/links.tsx';
import { Panel } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';

/** With more replicas than this, cells have room only for an icon, and a legend gives the words. */
const ROOM_FOR_WORDS = 6;

function replicaColumn(id: string, narrow: boolean): Column<GraphRow> {
  return {
    name: `Replica ${id}`,
    className: narrow ? 'w-8 px-0.5!' : 'min-w-28',
    heading: (
      <span className={narrow ? 'ml-1 block rotate-180 [writing-mode:vertical-rl]' : 'pl-1.5'}>
        <ReplicaLink id={id} />
      </span>
    ),
    cell: ({ status }) => {
      const binding = status.replicas.find((binding) => binding.id === id);
      if (!binding || status.state === 'PENDING' || status.state === 'DROPPING') return null;
      const drained = binding.state === 'READY' && !binding.counted;
      return (
        <span title={binding.error ?? undefined}>
          <StateBadge
            state={drained ? 'draining' : binding.state}
            form={narrow ? 'icon' : 'quiet'}
          />
        </span>
      );
    },
  };
}

export function ReplicaMatrix(): ReactNode {
  const paged = usePaged(
    'listGraphs',
    { params: { cluster: useCluster().name }, query: { sort: 'trouble' } },
    15,
  );
  // Every graph's status lists every replica, in one order.
  const replicas = paged.query.data?.items[0]?.status.replicas ?? [];
  const narrow = replicas.length > ROOM_FOR_WORDS;
  const columns: Column<GraphRow>[] = [
    {
      name: 'Graph',
      className: 'w-56 whitespace-nowrap ',
      cell: (graph) => <GraphLink graph={graph} />,
    },
    {
      name: 'State',
      className: narrow ? undefined : 'w-48',
      cell: ({ status }) => <StateBadge state={status.state} />,
    },
    ...replicas.map(({ id }) => replicaColumn(id, narrow)),
  ];
  return (
    <Panel title="Graphs by replica" aside={<MoreLink path="/graphs/">All graphs</MoreLink>}>
      <PagedTable
        paged={paged}
        what="the graphs"
        keyOf={({ uid }) => uid}
        columns={columns}
        empty={<NoGraphs />}
      />
      {narrow && (
        <p aria-hidden className="flex flex-wrap gap-2 border-t px-4 py-2">
          {[...bindingState.options, 'draining' as const].map((state) => (
            <StateBadge key={state} state={state} form="quiet" />
          ))}
        </p>
      )}
    </Panel>
  );
}
