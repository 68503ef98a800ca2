import type { GatewayView, ReplicaView } from '../../contract/state/views.ts';

/** A member that is not live has no watch, whatever its last heartbeat said. */
export function watchOf({ presence, vitals }: ReplicaView | GatewayView): string {
  if (presence !== 'live') return '-';
  return vitals?.connected ? `connected, ${vitals.lagMs} ms behind` : 'disconnected';
}
