import type { ReactNode } from 'react';
import { replicaState } from '../../server/contract/replica.ts';
import { bindingState } from '../../server/contract/status.ts';
import type { ReplicaView } from '../../server/contract/views.ts';
import { useChoice } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import { FilterBar, TabFilter } from '../ui/filters.tsx';
import { formatCount, inWords, sumOf } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { Gateways } from './gateways.tsx';
import { Vital } from './vitals.tsx';

function bindingsInWords({ bindings }: ReplicaView): string | null {
  const present = bindingState.options.filter((state) => bindings[state]);
  return (
    present.map((state) => `${formatCount(bindings[state])} ${state.toLowerCase()}`).join(', ') ||
    null
  );
}

export const REPLICA_COLUMNS: Column<ReplicaView>[] = [
  { name: 'Replica', className: 'w-40', cell: ({ id }) => <ReplicaLink id={id} /> },
  { name: 'State', className: 'w-28', cell: ({ state }) => <StateBadge state={state} /> },
  { name: 'Since', className: 'w-24 text-muted', cell: ({ since }) => <Ago at={since} /> },
];

const COLUMNS: Column<ReplicaView>[] = [
  ...REPLICA_COLUMNS,
  { name: 'Graphs', className: 'whitespace-nowrap', cell: bindingsInWords },
  { name: 'Address', className: 'w-48', cell: ({ url }) => <code className="text-xs">{url}</code> },
  { name: 'Watch', className: 'w-36', cell: (replica) => <Vital of={replica} show="watch" /> },
  {
    name: 'Lag',
    className: 'w-20 whitespace-nowrap',
    cell: (replica) => <Vital of={replica} show="lag" />,
  },
  {
    name: 'Reconnects',
    className: 'w-24',
    cell: (replica) => <Vital of={replica} show="reconnects" />,
  },
];

export function ReplicaList(): ReactNode {
  const cluster = useCluster();
  const state = useChoice('state', replicaState.options);
  const paged = usePaged('listReplicas', { params: { cluster: cluster.name }, query: { state } });
  const tabs = replicaState.options.map((value) => ({
    value,
    label: inWords(value),
    count: cluster.replicas[value],
  }));
  return (
    <Page title="Replicas">
      <FilterBar>
        <TabFilter
          param="state"
          label="State"
          current={state}
          tabs={[{ value: undefined, label: 'All', count: sumOf(cluster.replicas) }, ...tabs]}
        />
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the replicas"
          keyOf={({ id }) => id}
          columns={COLUMNS}
          empty={
            state ? (
              <Empty title={`No replica is ${state}`} />
            ) : (
              <Empty title="No replicas yet">A server appears here when its agent joins.</Empty>
            )
          }
        />
      </div>
      <Gateways />
    </Page>
  );
}
