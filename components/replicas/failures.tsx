import type { ReactNode } from 'react';
import type { ReplicaView } from '../../server/contract/state/views.ts';
import { useCanOperate } from '../access/role.tsx';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { REPLICA_COLUMN } from '../graphs/binding-columns.tsx';
import { BINDING_COLUMNS, BindingGrid } from '../graphs/binding-grid.tsx';
import { RetryNow } from '../graphs/retry-now.tsx';
import { Page } from '../shell/page.tsx';
import { EngineMessage } from '../ui/callout.tsx';
import { AllClear } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { ACTION_COLUMN, PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { absenceOf } from './absence.ts';
import { Forget } from './forget.tsx';
import { REPLICA_COLUMNS } from './replica-list.tsx';

const LOST_COLUMNS: Column<ReplicaView>[] = [
  ...REPLICA_COLUMNS.map((column, place) =>
    place ? { ...column, className: `${column.className} max-sm:hidden` } : column,
  ),
  {
    name: 'Cause',
    className: 'space-y-1 sm:min-w-64',
    cell: (replica) => {
      const { words, error } = absenceOf(replica) ?? {};
      return (
        <>
          <p>{words}</p>
          {error && <EngineMessage>{error}</EngineMessage>}
        </>
      );
    },
  },
];

const FAILED_COLUMNS = BINDING_COLUMNS.filter(
  ({ name }) => !['Generation', 'Attempts'].includes(name),
).toSpliced(1, 0, {
  ...REPLICA_COLUMN,
  className: 'w-24 sm:w-32',
});

const FOR_VIEWERS = { lost: LOST_COLUMNS, failed: FAILED_COLUMNS };
const FOR_OPERATORS: typeof FOR_VIEWERS = {
  lost: [
    ...LOST_COLUMNS,
    {
      ...ACTION_COLUMN,
      className: `${ACTION_COLUMN.className} max-sm:hidden`,
      cell: ({ id }) => <Forget member="replica" id={id} />,
    },
  ],
  failed: [...FAILED_COLUMNS, { ...ACTION_COLUMN, cell: ({ graph }) => <RetryNow of={graph} /> }],
};

export function Failures(): ReactNode {
  const params = { cluster: useCluster().name };
  const replicas = usePaged('listReplicas', { params, query: { state: 'lost,unknown' } }, 20);
  const columns = useCanOperate() ? FOR_OPERATORS : FOR_VIEWERS;
  return (
    <Page title="Failures">
      <Panel title="Replicas that are lost or have no agent">
        <PagedTable
          paged={replicas}
          what="the lost replicas"
          keyOf={({ id }) => id}
          columns={columns.lost}
          empty={<AllClear>No replica is lost</AllClear>}
        />
      </Panel>
      <Panel title="Bindings that are failed or stale">
        <BindingGrid
          query={{ state: 'FAILED,STALE' }}
          columns={columns.failed}
          empty={<AllClear>No binding is failed or stale</AllClear>}
        />
      </Panel>
    </Page>
  );
}
