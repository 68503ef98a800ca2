import { graphPath, hostOf } from '../../contract/names.ts';
import { runnerOf } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';
import { isLost } from '../operations/liveness.ts';
import type { Facts } from '../operations/liveness.ts';
import { requireReplica } from './lookup.ts';
import { drainOf, forgetReplica } from './replicas.ts';

/** What a hook inside the server's own container may know it as, the most exact first. */
function namesOf({ url }: Replica): string[] {
  const { protocol, hostname, port } = new URL(url);
  const [host, name] = [`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`, hostOf(url)];
  return /^[\d.]+$/.test(name) ? [host, name] : [host, name, name.split('.')[0] ?? name];
}

/** The replica with this id or, failing that, this `host:port`, host, or first label of its host. */
export function replicaCalled(state: ClusterState, name: string): Replica {
  if (state.replicas.has(name)) return requireReplica(state, name);
  const matches = state.replicaList().filter((one) => namesOf(one).includes(name.toLowerCase()));
  // A replica that has gone keeps the address that another may have taken.
  const live = matches.filter(({ presence }) => presence === 'live');
  const [found, other] = live.length ? live : matches;
  if (!other) return found ?? requireReplica(state, name);
  throw new ProblemError(
    'conflict',
    `"${name}" is the address of ${matches.map(({ id }) => id).join(', ')}. Add the port, or give the id.`,
  );
}

/** Drains a replica until its server has started again. A drain that was meant to last stays so. */
export function vacateReplica(draft: Draft, replica: Replica): Replica {
  if (replica.draining) return replica;
  // The time that it has to come back runs from `since`.
  const since = replica.presence === 'live' ? replica.since : draft.at;
  return draft.put(
    'replica.drained',
    'replica',
    { ...replica, draining: true, drained: drainOf(draft), planned: 'restart', since },
    `${replica.id} was drained for a restart, and gets no new traffic.`,
  );
}

/** What still uses a replica that was drained at `revision`. A lost gateway can say nothing, and is left out. */
export function usersOf(facts: Facts, id: string, revision: number): string[] {
  const users: string[] = [];
  for (const gateway of facts.state.gateways.values()) {
    if (isLost(facts, 'gateway', gateway.id)) continue;
    const lease = facts.leaseOf('gateway', gateway.id);
    const its = lease?.traffic?.replicas.find((one) => one.id === id);
    const open = its ? its.open + its.sessions : 0;
    if ((lease?.revision ?? 0) < revision)
      users.push(`the gateway ${gateway.id} has not heard of the drain`);
    else if (open) users.push(`the gateway ${gateway.id} has ${open} open on it`);
  }
  if (isLost(facts, 'replica', id)) return users;
  for (const operation of facts.state.openOperations.values()) {
    if (runnerOf(operation)?.replica === id && operation.error === null && !operation.index)
      users.push(`it works on ${graphPath(operation)}`);
  }
  return users;
}

/** Why it may not be safe to stop a draining replica. Null unless it is one. */
export function usedBy(
  facts: Facts,
  { id, draining, drained, presence }: Replica,
): string[] | null {
  if (!draining || presence !== 'live') return null;
  const lost = [...facts.state.gateways.keys()].filter((gateway) =>
    isLost(facts, 'gateway', gateway),
  );
  return [
    ...usersOf(facts, id, drained?.revision ?? 0),
    ...lost.map((gateway) => `the gateway ${gateway} is lost, and may still use it`),
  ];
}

/** An agent that was told to stop has a while to come back. Its server may well be serving. */
export function leaveReplica(draft: Draft, id: string, incarnation: string): void {
  const replica = draft.state.replicas.get(id);
  if (replica?.incarnation !== incarnation || replica.presence !== 'live') return;
  const planned = replica.planned ?? 'handover';
  const error = 'Its agent was stopped.';
  const left: Replica = { ...replica, presence: 'silent', since: draft.at, planned, error };
  draft.put('replica.left', 'replica', left, `The agent of ${id} was stopped.`);
}

/** Makes a fault of each planned absence that has lasted for `graceMs`. */
export function expirePlans(draft: Draft, graceMs: number): void {
  for (const replica of draft.state.replicaList()) {
    const { id, planned, presence, since } = replica;
    if (!planned || presence === 'live' || draft.age(since) < graceMs) continue;
    const draining = replica.draining && planned !== 'restart';
    const message = `${id} has not ${planned === 'start' ? 'started' : 'come back'} in time.`;
    draft.put('replica.overdue', 'replica', { ...replica, planned: null, draining }, message);
  }
}

function hasAgent(draft: Draft, { id, presence }: Replica): boolean {
  const lease = draft.leaseOf('replica', id);
  return presence === 'live' || (lease !== undefined && draft.age(lease.expiresAt) < 0);
}

/** The last provisioner is not forgotten until it has a successor, so that a master that never returns is missed. */
function isLastProvisioner({ state }: Draft, replica: Replica): boolean {
  const provisioners = state.replicaList().filter(({ capabilities }) => capabilities?.provisions);
  return provisioners.length === 1 && provisioners[0] === replica;
}

/** Forgets the replicas of a name that have left it, once no agent speaks for them and nothing uses them. */
export function forgetDeparted(draft: Draft, lookup: RouteRequest<'reportLookup'>['body']): void {
  for (const replica of draft.state.replicaList()) {
    const { id, dnsName } = replica;
    if (dnsName !== lookup.dnsName || lookup.replicas.includes(id)) continue;
    if (hasAgent(draft, replica) || isLastProvisioner(draft, replica)) continue;
    if (!usersOf(draft, id, 0).length)
      forgetReplica(draft, id, `has left ${dnsName}, and was forgotten`);
  }
}
