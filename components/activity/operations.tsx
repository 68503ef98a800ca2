import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { resultOf } from '../../server/contract/operation.ts';
import type { OperationKind } from '../../server/contract/operation.ts';
import { stateOf, stepInWords } from '../../server/contract/state/operation-words.ts';
import type { OperationView } from '../../server/contract/state/views.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { inWords } from '../ui/format.ts';
import { GraphLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Absent } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';

const KINDS: Record<OperationKind, string> = {
  create: 'Create',
  rollback: 'Rollback',
  schema: 'Schema change',
  index: 'Index',
  drop: 'Drop',
};

function Why({ operation }: { operation: OperationView }): ReactNode {
  const { waitsFor } = operation;
  if (operation.index && operation.status.state === 'running' && !operation.error)
    return `It is ${stepInWords(operation)}.`;
  if (waitsFor) return `Waits, as ${waitsFor}.`;
  return resultOf(operation)?.problem?.detail ?? <Absent />;
}

const COLUMNS: Column<OperationView>[] = [
  {
    name: 'Change',
    className: 'w-36 whitespace-nowrap',
    cell: ({ kind, index }) => (index ? `${inWords(index.goal)} ${index.name}` : KINDS[kind]),
  },
  {
    name: 'Graph',
    className: 'w-36 whitespace-nowrap',
    cell: (graph) => <GraphLink graph={graph} />,
  },
  {
    name: 'State',
    className: 'w-32',
    cell: (operation) => <StateBadge state={stateOf(operation)} />,
  },
  {
    name: 'Why',
    className: 'min-w-56 normal-nums wrap-anywhere',
    cell: (operation) => <Why operation={operation} />,
  },
  {
    name: 'Asked',
    className: 'w-28 text-muted whitespace-nowrap',
    cell: ({ askedAt }) => <Ago at={askedAt} />,
  },
  {
    name: 'Asked by',
    className: 'w-36 min-w-32 text-muted normal-nums wrap-anywhere',
    cell: ({ actor }) => actor,
  },
];

/** What runs, what waits and on what, and how each ended: of the cluster, or of the graphs that have had one name. */
export function Operations({ of }: { of?: GraphName }): ReactNode {
  const params = { cluster: useCluster().name };
  const paged = usePaged('listOperations', { params, query: { ...of } }, of ? 5 : 50);
  return (
    <PagedTable
      paged={paged}
      what="the operations"
      keyOf={({ id }) => id}
      columns={of ? COLUMNS.filter(({ name }) => name !== 'Graph') : COLUMNS}
      empty={<Empty title="No create, schema change or drop is on record" />}
    />
  );
}
