import type { ClusterState } from '../../contract/state/state.ts';

/** Figures that one coordinator has read for itself. */
export interface Reading {
  at: string;
  /** The alerts that were open before it began. It is too old to end any other. */
  knownAlerts: ReadonlySet<string>;
}

export function openAlertIds(clusters: Iterable<ClusterState>): Set<string> {
  const open = [...clusters].flatMap(({ alerts }) =>
    [...alerts.values()].filter((alert) => !alert.resolvedAt),
  );
  return new Set(open.map(({ id }) => id));
}
