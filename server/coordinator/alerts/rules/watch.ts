import type { Lease } from '../../../store/leases.ts';
import type { Draft } from '../../draft.ts';
import { patience } from '../condition.ts';
import type { Condition, Evidence } from '../condition.ts';
import { CAUGHT_UP_MS } from '../suspects.ts';

const EFFECT: Record<Lease['role'], string> = {
  replica: 'It binds no new graph, and gets no traffic for a graph whose schema has changed.',
  gateway: 'It routes on an old table, and drops and schema changes wait for it.',
};

/** The leases of the replicas and gateways that are live. One that is lost has an alert of its own. */
export function liveLeases(draft: Draft): Lease[] {
  const of = (role: Lease['role'], members: Iterable<{ id: string; presence: string }>): Lease[] =>
    [...members].flatMap(({ id, presence }) =>
      presence === 'live' ? (draft.leaseOf(role, id) ?? []) : [],
    );
  return [
    ...of('replica', draft.state.replicaList()),
    ...of('gateway', draft.state.gateways.values()),
  ];
}

export function watchLagging(draft: Draft, { suspects, isOpen }: Evidence): Condition[] {
  return liveLeases(draft).flatMap((lease) => {
    const { role, id, connected, lagMs, seenAt } = lease;
    if (connected && lagMs < CAUGHT_UP_MS) return [];
    // The lag itself says nothing of the watch: a process that was frozen has it all in its first heartbeat.
    const since = suspects.laggingSince(lease) ?? seenAt;
    const deafMs = Date.parse(seenAt) - Date.parse(since);
    const condition: Condition = {
      kind: 'watchLagging',
      [role]: id,
      summary: `The watch of the ${role} ${id} is behind or disconnected. ${EFFECT[role]}`,
      advice:
        'Its heartbeats arrive and its watch does not keep up. Check that whatever lies between it and the ' +
        'coordinators passes WebSockets, and that its host is not overloaded. It catches up by itself.',
      since,
      measuredAt: seenAt,
    };
    return deafMs >= patience.watchMs || isOpen(condition) ? [condition] : [];
  });
}
