import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import type { Look } from '../ui/button.tsx';
import { useAction } from '../ui/use-action.ts';

type Subject = GraphName | { replica: string };

/** Tries the failed and stale bindings of a graph or a replica again. */
export function RetryNow({ of, look }: { of: Subject; look?: Look }): ReactNode {
  const cluster = useCluster().name;
  const retry = useAction<Subject>(
    (subject: Subject) =>
      'name' in subject
        ? api.retryGraph({ params: { cluster, space: subject.space, name: subject.name } })
        : api.retryReplica({ params: { cluster, replica: subject.replica } }),
    (subject) =>
      'name' in subject
        ? `Trying ${subject.name} again.`
        : `Trying the failed and stale bindings of ${subject.replica} again.`,
  );
  return (
    <OperatorOnly>
      <Button
        look={look}
        icon={RotateCw}
        blocked={useObserveReason()}
        disabled={retry.isPending}
        onClick={() => retry.mutate(of)}
      >
        Retry now
      </Button>
    </OperatorOnly>
  );
}
