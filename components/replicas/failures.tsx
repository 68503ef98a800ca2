import type { ReactNode } from 'react';
import type { BindingView, ReplicaView } from '../../server/contract/views.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { REPLICA_COLUMN } from '../graphs/binding-columns.tsx';
import { RetryGraph } from '../graphs/graph-controls.tsx';
import { Page } from '../shell/page.tsx';
import { EngineMessage } from '../ui/callout.tsx';
import { AllClear } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { ForgetReplica } from './replica-controls.tsx';
import { ABSENCE_WORDS, BINDING_COLUMNS } from './replica-detail.tsx';
import { REPLICA_COLUMNS } from './replica-list.tsx';

const ACTION = {
  name: 'Action',
  heading: <span className="sr-only">Action</span>,
  className: 'w-px',
};

const LOST_COLUMNS: Column<ReplicaView>[] = [
  ...REPLICA_COLUMNS,
  {
    name: 'Cause',
    className: 'min-w-64 space-y-1',
    cell: ({ presence, error }) => (
      <>
        {presence !== 'live' && <p>{ABSENCE_WORDS[presence]}</p>}
        {presence === 'down' && error && <EngineMessage>{error}</EngineMessage>}
      </>
    ),
  },
  { ...ACTION, cell: ({ id }) => <ForgetReplica id={id} /> },
];

const FAILED_COLUMNS: Column<BindingView>[] = [
  ...BINDING_COLUMNS.filter(({ name }) => name !== 'Generation').toSpliced(1, 0, {
    ...REPLICA_COLUMN,
    className: 'w-28',
  }),
  { ...ACTION, cell: ({ graph }) => <RetryGraph graph={graph} /> },
];

export function Failures(): ReactNode {
  const params = { cluster: useCluster().name };
  const replicas = usePaged('listReplicas', { params, query: { state: 'lost,unknown' } }, 20);
  const bindings = usePaged('listBindings', { params, query: { state: 'FAILED,STALE' } });
  return (
    <Page title="Failures">
      <Panel title="Replicas that are lost or have no agent">
        <PagedTable
          paged={replicas}
          what="the lost replicas"
          keyOf={({ id }) => id}
          columns={LOST_COLUMNS}
          empty={<AllClear>No replica is lost</AllClear>}
        />
      </Panel>
      <Panel title="Bindings that are failed or stale">
        <PagedTable
          paged={bindings}
          what="the failed bindings"
          keyOf={({ id, graph }) => `${graph.uid}/${id}`}
          columns={FAILED_COLUMNS}
          empty={<AllClear>No binding is failed or stale</AllClear>}
        />
      </Panel>
    </Page>
  );
}
