import type { ReactNode } from 'react';
import { replicaState } from '../../server/contract/replica.ts';
import type { BindingState } from '../../server/contract/state/status.ts';
import type { ReplicaView } from '../../server/contract/state/views.ts';
import { useChoice } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useDrainPoll } from '../data/replicas.ts';
import { usePaged } from '../data/use-read.ts';
import { WORST_BINDING_FIRST } from '../graphs/binding-columns.tsx';
import { Page } from '../shell/page.tsx';
import { FilterBar, TabFilter } from '../ui/filters.tsx';
import { formatCount, inWords, sumOf } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { shownBindingOf, shownStateOf } from './absence.ts';
import { Gateways } from './gateways.tsx';
import { useReplicaTrafficColumns } from './traffic-figures.tsx';
import { VITAL_COLUMNS } from './vitals.tsx';

const COLOURS: Partial<Record<BindingState, string>> = {
  FAILED: 'font-medium text-bad',
  STALE: 'font-medium text-warn',
};

function bindingsInWords(replica: ReplicaView): ReactNode {
  const { bindings } = replica;
  if (replica.usedBy) return replica.usedBy.length ? 'Still in use' : 'Safe to stop';
  const present = WORST_BINDING_FIRST.filter((state) => bindings[state]);
  if (!present.length) return null;
  return present.map((state, place) => (
    <span key={state} className={COLOURS[state]}>
      {formatCount(bindings[state])} {shownBindingOf(state, shownStateOf(replica)).toLowerCase()}
      {place < present.length - 1 && ', '}
    </span>
  ));
}

export const REPLICA_COLUMNS: Column<ReplicaView>[] = [
  { name: 'Replica', className: 'w-32', cell: ({ id }) => <ReplicaLink id={id} /> },
  {
    name: 'State',
    className: 'w-28',
    cell: (replica) => <StateBadge state={shownStateOf(replica)} />,
  },
  {
    name: 'Since',
    className: 'w-24 text-muted max-sm:hidden',
    cell: ({ state, since, drained }) => (
      <Ago at={(state === 'draining' && drained?.at) || since} />
    ),
  },
];

const COLUMNS: Column<ReplicaView>[] = [
  ...REPLICA_COLUMNS,
  { name: 'Graphs', className: 'whitespace-nowrap', cell: bindingsInWords },
];

export function ReplicaList(): ReactNode {
  const cluster = useCluster();
  const state = useChoice('state', replicaState.options);
  const paged = usePaged(
    'listReplicas',
    { params: { cluster: cluster.name }, query: { state } },
    50,
    { everyMs: useDrainPoll() },
  );
  const traffic = useReplicaTrafficColumns();
  const tabs = replicaState.options.map((value) => ({
    value,
    label:
      value === 'lost' && cluster.replicas.lost > cluster.missed ? 'Lost or away' : inWords(value),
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
          columns={[...COLUMNS, ...traffic, ...VITAL_COLUMNS]}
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
