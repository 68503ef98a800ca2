import { CircleArrowDown, CircleArrowUp, Eraser, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import type { Look } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  id: string;
  look?: Look;
}

export function RetryReplica({ id, look }: Props): ReactNode {
  const params = { cluster: useCluster().name, replica: id };
  const retry = useAction(
    () => api.retryReplica({ params }),
    () => `Trying the failed and stale bindings of ${id} again.`,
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

export function DrainReplica({ id, look }: Props): ReactNode {
  const cluster = useCluster();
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

export function UndrainReplica({ id }: Props): ReactNode {
  const params = { cluster: useCluster().name, replica: id };
  const undrain = useAction(
    () => api.undrainReplica({ params }),
    () => `${id} is no longer drained.`,
  );
  return (
    <Button icon={CircleArrowUp} disabled={undrain.isPending} onClick={() => undrain.mutate()}>
      Undrain
    </Button>
  );
}

export function ForgetReplica({ id, look }: Props): ReactNode {
  const params = { cluster: useCluster().name, replica: id };
  return (
    <FormDialog
      trigger={
        <Button look={look} icon={Eraser}>
          Forget
        </Button>
      }
      title={`Forget ${id}?`}
      description="Do this for a server that is gone for good. Graphs stop counting it as missing, and no data is deleted. If its agent comes back, it joins again."
      submit="Forget replica"
      look="danger"
      run={() => api.forgetReplica({ params })}
      done={`Forgot ${id}.`}
    />
  );
}

export function ForgetGateway({ id, look }: Props): ReactNode {
  const params = { cluster: useCluster().name, gateway: id };
  return (
    <FormDialog
      trigger={
        <Button look={look} icon={Eraser}>
          Forget
        </Button>
      }
      title={`Forget ${id}?`}
      description="Do this for a gateway that is gone for good. If it comes back, it joins again."
      submit="Forget gateway"
      look="danger"
      run={() => api.forgetGateway({ params })}
      done={`Forgot ${id}.`}
    />
  );
}
