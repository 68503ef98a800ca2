import type { UseQueryResult } from '@tanstack/react-query';
import { limits } from '../../server/contract/limits.ts';
import type { Page } from '../../server/contract/api/route.ts';
import type { ReplicaView } from '../../server/contract/state/views.ts';
import { useCluster } from './cluster.ts';
import { useRead } from './use-read.ts';

/** All the replicas of a cluster, in one read that every part of a page shares. */
export function useReplicas(cluster: string, enabled = true): UseQueryResult<Page<ReplicaView>> {
  return useRead(
    'listReplicas',
    { params: { cluster }, query: { limit: limits.pageSize } },
    { enabled },
  );
}

/** How often to read replicas again. No event tells that a gateway has let go of a draining one. */
export function useDrainPoll(): number {
  return useCluster().replicas.draining ? 1000 : 0;
}
