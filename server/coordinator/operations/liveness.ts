import { timing } from '../../contract/limits.ts';
import type { Lease } from '../../store/leases.ts';
import type { Draft } from '../draft.ts';

/** An agent that has missed this much may be frozen, so its operations go to one that has not. */
const LATE_MS = 2 * timing.heartbeatMs;

/** What a rule may read. A reader outside a decision has it too. */
export type Facts = Pick<Draft, 'state' | 'leaseOf' | 'age'>;

/**
 * Whether a replica's agent or a gateway can be counted on. A `late` one still has its lease, so it keeps
 * what it has while no other could take that. An incarnation that has been replaced is `lost`.
 */
export function livenessOf(
  facts: Facts,
  role: Lease['role'],
  id: string,
  incarnation?: string,
): 'prompt' | 'late' | 'lost' {
  const replica = role === 'replica' ? facts.state.replicas.get(id) : undefined;
  const member = role === 'replica' ? replica : facts.state.gateways.get(id);
  if (member?.presence !== 'live' || (incarnation && incarnation !== replica?.incarnation))
    return 'lost';
  const lease = facts.leaseOf(role, id);
  return lease?.connected && facts.age(lease.seenAt) < LATE_MS ? 'prompt' : 'late';
}

export function isLost(...member: Parameters<typeof livenessOf>): boolean {
  return livenessOf(...member) === 'lost';
}

/** The gateways that have not said that they route by `revision` or a later one. */
export function gatewaysBehind(facts: Facts, revision: number): string[] {
  return [...facts.state.gateways.keys()].filter(
    (id) => (facts.leaseOf('gateway', id)?.revision ?? 0) < revision,
  );
}
