import { createContext, use } from 'react';
import type { ClusterView } from '../../server/contract/state/views.ts';

export const ClusterContext = createContext<ClusterView | undefined>(undefined);

/** The cluster in the address. The shell draws no page until it is known. */
export function useCluster(): ClusterView {
  const cluster = use(ClusterContext);
  if (!cluster) throw new Error('A page was drawn outside a cluster.');
  return cluster;
}

/** Why the engine may not be changed from here, if it may not. */
export function useObserveReason(): string | undefined {
  const { detachment, settings } = useCluster();
  if (detachment) return 'This cluster is detached: Graphwarden changes nothing on its servers.';
  return settings.observe
    ? 'This cluster is only observed: Graphwarden changes nothing on its servers.'
    : undefined;
}
