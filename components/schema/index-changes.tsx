import { Hammer, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import type { IndexWork } from '../../server/contract/operation.ts';
import { namesIn } from '../../server/contract/schema/diff.ts';
import { indexSection } from '../../server/contract/schema/schema.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { dialectOf } from '../../server/engines/list.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';

const GOALS = {
  build: {
    verb: 'Rebuild',
    icon: Hammer,
    look: 'primary',
    words: 'It is filled again from the graph, in the background.',
  },
  drop: {
    verb: 'Drop',
    icon: Trash2,
    look: 'danger',
    words: 'Queries that need it will scan the graph, or fail. The graph’s data stays.',
  },
} as const;

export function ChangeIndex({
  graph,
  goal,
}: {
  graph: GraphView;
  goal: IndexWork['goal'];
}): ReactNode {
  const { cluster, space, name, schema } = graph;
  const { verb, icon, look, words } = GOALS[goal];
  const names = indexSection.options.flatMap((section) => namesIn(schema ?? {}, section));
  const [index, setIndex] = useState('');
  const blocked = useObserveReason();
  if (!dialectOf(useCluster().engine).builds || !names.length) return null;
  return (
    <FormDialog
      trigger={
        <Button look="quiet" icon={icon} blocked={blocked}>
          {verb} an index
        </Button>
      }
      title={`${verb} an index of ${name}`}
      description={words}
      submit={`${verb} ${index}`}
      look={look}
      valid={names.includes(index)}
      onOpen={() => setIndex('')}
      run={() => api.changeIndex({ params: { cluster, space, name }, body: { index, goal } })}
      done={`The work on ${index} has begun.`}
    >
      <Select label="Index" value={index} choices={['', ...names]} onChange={setIndex} />
    </FormDialog>
  );
}

/** The cure for a stuck index. */
export function FinishIndexes({ graph }: { graph: GraphName }): ReactNode {
  const params = { cluster: useCluster().name, space: graph.space, name: graph.name };
  return (
    <FormDialog
      trigger={
        <Button look="primary" icon={Hammer} blocked={useObserveReason()}>
          Finish the index
        </Button>
      }
      title={`Finish the indexes of ${graph.name}?`}
      description="Each unfinished index is filled and enabled. If transactions hold one up, those that stay open for 10 seconds are rolled back, and their clients get an error."
      submit="Finish"
      run={() => api.finishIndexes({ params })}
      done={`The indexes of ${graph.name} are being finished.`}
    />
  );
}
