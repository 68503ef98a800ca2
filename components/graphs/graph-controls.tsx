import { Plus, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { useCanOperate } from '../access/role.tsx';
import { addressOf } from '../data/address.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { nameOfGraph } from '../ui/format.ts';

export function NewGraph(): ReactNode {
  const cluster = useCluster().name;
  const blocked = useObserveReason();
  if (!useCanOperate()) return null;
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

export function DropGraph({ graph: { space, name } }: { graph: GraphName }): ReactNode {
  const cluster = useCluster().name;
  const [typed, setTyped] = useState('');
  const shown = nameOfGraph({ space, name });
  const blocked = useObserveReason();
  if (!useCanOperate()) return null;
  return (
    <FormDialog
      trigger={
        <Button icon={Trash2} blocked={blocked}>
          Drop
        </Button>
      }
      title={`Drop ${shown}?`}
      description={`This deletes the graph from ${cluster}, with its schema and all its data, on every replica. It cannot be undone.`}
      submit="Drop graph"
      look="danger"
      valid={typed.trim() === shown}
      onOpen={() => setTyped('')}
      run={() => api.dropGraph({ params: { cluster, space, name }, query: { wait: 'none' } })}
      done={`Dropping ${shown}.`}
    >
      <Field label={`Type ${shown} to confirm`} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
