import { Plus, RotateCw, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { addressOf } from '../data/address.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import type { Look } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { useAction } from '../ui/use-action.ts';

export function NewGraph(): ReactNode {
  const cluster = useCluster().name;
  const blocked = useObserveReason();
  if (blocked) {
    return (
      <Button icon={Plus} blocked={blocked}>
        New graph
      </Button>
    );
  }
  return (
    <Link href={addressOf.page('/graphs/new/', cluster)} className={buttonClass('primary')}>
      <Plus /> New graph
    </Link>
  );
}

export function RetryGraph({
  graph: { space, name },
  look,
}: {
  graph: GraphName;
  look?: Look;
}): ReactNode {
  const cluster = useCluster().name;
  const retry = useAction(
    () => api.retryGraph({ params: { cluster, space, name } }),
    () => `Trying ${name} again.`,
  );
  return (
    <Button
      look={look}
      icon={RotateCw}
      blocked={useObserveReason()}
      disabled={retry.isPending}
      onClick={() => retry.mutate()}
    >
      Retry now
    </Button>
  );
}

export function DropGraph({ graph: { space, name } }: { graph: GraphName }): ReactNode {
  const cluster = useCluster().name;
  const [typed, setTyped] = useState('');
  return (
    <FormDialog
      trigger={
        <Button icon={Trash2} blocked={useObserveReason()}>
          Drop
        </Button>
      }
      title={`Drop ${name}?`}
      description={`This deletes the graph from ${cluster}, with its schema and all its data, on every replica. It cannot be undone.`}
      submit="Drop graph"
      look="danger"
      valid={typed === name}
      onOpen={() => setTyped('')}
      run={() => api.dropGraph({ params: { cluster, space, name }, query: { wait: 'none' } })}
      done={`Dropping ${name}.`}
    >
      <Field label={`Type ${name} to confirm`} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
