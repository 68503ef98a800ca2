import { timing } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import { isDelete, isUnderWay, resultOf, runnerOf } from '../../contract/operation.ts';
import type { Operation } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import { statusOfBinding } from '../../contract/state/status.ts';
import type { Draft } from '../draft.ts';
import { gatewaysBehind, isLost, livenessOf } from './liveness.ts';
import type { Facts } from './liveness.ts';
import { NOUNS } from './words.ts';

/** The live replicas that may create, drop and change schema. */
export function provisioners(facts: Facts): Replica[] {
  return facts.state
    .replicaList()
    .filter(({ id, capabilities }) => capabilities?.provisions && !isLost(facts, 'replica', id));
}

export function requireProvisioner(draft: Draft): void {
  if (provisioners(draft).length) return;
  throw new ProblemError(
    'unavailable',
    `No replica of "${draft.name}" that can create graphs or change schema is live. Start the master and its agent.`,
  );
}

export function isPrompt(facts: Facts, { id }: Replica): boolean {
  return livenessOf(facts, 'replica', id) === 'prompt';
}

/** A stale replica would undo newer changes. A later attempt refreshes first, so any will do for it. */
function candidates(facts: Facts, operation: Operation): Replica[] {
  const all = provisioners(facts);
  const graph = facts.state.graphs.get(operation.graph);
  if (!graph || (operation.kind !== 'schema' && !operation.index)) return all;
  const bindings = facts.state.bindingsOf(graph);
  const fresh = all.filter(
    (replica) => statusOfBinding(graph, replica, bindings.get(replica.id)).state === 'READY',
  );
  return fresh.length || operation.attempt === 0 || operation.index ? fresh : all;
}

/**
 * Who is to run the next attempt. A draining master is better than none. Schema changes keep to the first
 * provisioner, which is where a gateway that can reach neither a coordinator nor an agent sends its requests.
 */
export function nextRunner(facts: Facts, operation: Operation): Replica | undefined {
  const able = candidates(facts, operation);
  if (able.length < 2) return able[0];
  const loads = new Map<unknown, number>();
  for (const open of facts.state.openOperations.values()) {
    const replica = runnerOf(open)?.replica;
    loads.set(replica, (loads.get(replica) ?? 0) + 1);
  }
  const ranked = able.map((replica) => ({
    replica,
    late: +!isPrompt(facts, replica),
    draining: +replica.draining,
    load: operation.kind === 'schema' || operation.index ? 0 : (loads.get(replica.id) ?? 0),
  }));
  ranked.sort((a, b) => a.late - b.late || a.draining - b.draining || a.load - b.load);
  return ranked[0]?.replica;
}

/** The first operation in `follows` that has not ended. */
export function awaitedBy({ state }: Facts, { follows }: Operation): Operation | undefined {
  return state.openOperations.get(follows.find((id) => state.openOperations.has(id)) ?? '');
}

/** Operations have their graph in the order of asking. Index operations, and those that await one, stand aside. */
function blockerOf(facts: Facts, operation: Operation): Operation | undefined {
  if (operation.index || isUnderWay(operation)) return undefined;
  const standsAside = (other: Operation): boolean =>
    !isDelete(operation) && Boolean(other.index ?? awaitedBy(facts, other));
  return facts.state
    .operationsOn(operation.graph)
    .find(
      (other) =>
        isUnderWay(other) ||
        (other.revision < operation.revision && !resultOf(other) && !standsAside(other)),
    );
}

/**
 * The delete that this one must not overlap. An agent orders its own, so only a caller's call needs this. One that
 * fails or hangs holds up no other.
 */
function rivalOf(facts: Facts, operation: Operation): Operation | undefined {
  const serial = ({ capabilities }: Replica): boolean => capabilities?.serialDeletes === true;
  if (!isDelete(operation) || !facts.state.replicaList().some(serial)) return undefined;
  const { call } = operation;
  for (const other of facts.state.openOperations.values()) {
    if (!isDelete(other) || !runnerOf(other) || !(call ?? other.call)) continue;
    if (call?.shared && call.shared === other.call?.shared) continue;
    if (other.error === null && facts.age(other.since) < timing.deleteMs) return other;
  }
  return undefined;
}

/** What keeps a queued operation from its next attempt, or undefined when nothing does. */
export function obstacleTo(facts: Facts, operation: Operation): string | undefined {
  const { kind, attempt, revision } = operation;
  const earlier = awaitedBy(facts, operation) ?? blockerOf(facts, operation);
  if (earlier?.index) return `the ${earlier.index.goal} of ${earlier.index.name} has not ended`;
  if (earlier) return `the ${NOUNS[earlier.kind]} before it has not ended`;
  const rival = rivalOf(facts, operation);
  if (rival)
    return `${graphPath(rival)} is being deleted, and the engine takes one delete at a time`;
  const routing = kind === 'drop' && attempt === 0 ? gatewaysBehind(facts, revision) : [];
  const live = routing.filter((id) => !isLost(facts, 'gateway', id));
  if (live.length) return `not every gateway has stopped routing it (${live.join(', ')})`;
  if (candidates(facts, operation).length) return undefined;
  return provisioners(facts).length
    ? 'no replica that can change its schema is fresh'
    : 'no replica that can run it is live';
}

/**
 * Whether a delete is so old that the name may have been used again since, as in a restored database.
 * A stock engine deletes by name, so an operator must confirm it with a retry.
 */
export function awaitsOperator(facts: Facts, operation: Operation): boolean {
  const { state } = facts;
  const graph = state.graphs.get(operation.graph);
  if (!graph || !isDelete(operation)) return false;
  if (state.replicaList().some(({ capabilities }) => capabilities?.fencedDeletes)) return false;
  // A rollback rests on the proof that the storage was absent, which is as old as the create.
  const asked = operation.kind === 'rollback' ? graph.createdAt : operation.askedAt;
  return Math.min(facts.age(asked), facts.age(graph.retriedAt ?? asked)) > timing.deleteExpiryMs;
}

/** For how long the calls of an attempt that is lost may arrive and do harm. An engine that works by uid takes none. */
export function quietMsOf({ state }: Facts, operation: Operation): number {
  const replica = state.replicas.get(runnerOf(operation)?.replica ?? '');
  if (replica?.capabilities?.fencedDeletes) return 0;
  return timing.fenceMs + (isDelete(operation) ? timing.deleteMs : 0);
}
