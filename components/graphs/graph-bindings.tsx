import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GraphView } from '../../server/contract/state/views.ts';
import { fixedRows } from '../ui/steady-rows.ts';
import { Table } from '../ui/table.tsx';
import { useIsBeingRead } from '../ui/use-being-read.ts';
import { bindingColumns, REPLICA_COLUMN, WORST_BINDING_FIRST } from './binding-columns.tsx';

/** A graph on each replica, with trouble first. A long list scrolls, and leaves room for the schema. */
export function GraphBindings({ graph }: { graph: GraphView }): ReactNode {
  const [reading, ref] = useIsBeingRead();
  const { replicas } = graph.status;
  const [sorted, setSorted] = useState(replicas);
  if (!reading && sorted !== replicas) setSorted(replicas);
  const ranks = new Map(sorted.map(({ id, state }) => [id, WORST_BINDING_FIRST.indexOf(state)]));
  const rankOf = (id: string): number => ranks.get(id) ?? WORST_BINDING_FIRST.length;
  return (
    <div ref={ref} className="*:max-h-92">
      <Table
        what="the bindings"
        columns={[REPLICA_COLUMN, ...bindingColumns(() => graph.generation)]}
        rows={fixedRows(
          replicas.toSorted((a, b) => rankOf(a.id) - rankOf(b.id)),
          ({ id }) => id,
        )}
      />
    </div>
  );
}
