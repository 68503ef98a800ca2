import { CircleArrowDown, CircleArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCanOperate } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import type { Look } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  id: string;
  look?: Look;
}

export function DrainReplica({ id, look }: Props): ReactNode {
  const cluster = useCluster();
  if (!useCanOperate()) return null;
  return (
    <FormDialog
      trigger={
        <Button look={look} icon={CircleArrowDown}>
          Drain
        </Button>
      }
      title={`Drain ${id}?`}
      description="Gateways stop sending it traffic, and creates stop waiting for it. The server keeps running, and you can put it back in service at any time."
      submit="Drain replica"
      run={() => api.drainReplica({ params: { cluster: cluster.name, replica: id } })}
      done={`Draining ${id}.`}
    >
      {cluster.replicas.live === 1 && (
        <Callout tone="warn" title="Only one replica is in service">
          If you drain that one, none is left to serve.
        </Callout>
      )}
    </FormDialog>
  );
}

export function UndrainReplica({ id }: { id: string }): ReactNode {
  const params = { cluster: useCluster().name, replica: id };
  const undrain = useAction(
    () => api.undrainReplica({ params }),
    () => `${id} is no longer drained.`,
  );
  if (!useCanOperate()) return null;
  return (
    <Button icon={CircleArrowUp} disabled={undrain.isPending} onClick={() => undrain.mutate()}>
      Undrain
    </Button>
  );
}
