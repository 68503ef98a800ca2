import { useCallback } from 'react';
import type { BindingState } from '../../server/contract/state/status.ts';
import { useCluster } from '../data/cluster.ts';
import { useReplicas } from '../data/replicas.ts';
import type { State } from '../ui/state-badge.tsx';
import { shownBindingOf, shownStateOf } from './absence.ts';

/** Undefined until it is known whether a `LOST` binding's replica is expected back. */
export type ShownBinding = (replica: string, state: BindingState) => State | undefined;

/** For where only a replica's id is at hand. It reads the replicas only while one is meant to be away. */
export function useShownBinding(): ShownBinding {
  const { name, replicas, missed } = useCluster();
  const anyExcused = replicas.lost > missed;
  const { data, isLoading } = useReplicas(name, anyExcused);
  const items = anyExcused ? data?.items : undefined;
  return useCallback(
    (id, state) => {
      if (state !== 'LOST') return state;
      const replica = items?.find((one) => one.id === id);
      return isLoading ? undefined : shownBindingOf(state, replica && shownStateOf(replica));
    },
    [items, isLoading],
  );
}
