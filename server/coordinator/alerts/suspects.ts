import type { Event } from '../../contract/event.ts';
import type { Binding, Graph } from '../../contract/graph.ts';
import type { Replica } from '../../contract/replica.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { provedReady, statusOfBinding } from '../../contract/state/status.ts';
import type { Lease } from '../../store/leases.ts';

/** When something began, or null if that was before this coordinator loaded the state. */
export type Onset = string | null;

/** Well below the lag that raises the alert, so that one near the limit does not flap. */
export const CAUGHT_UP_MS = 2000;

function mark(onsets: Map<string, Onset>, key: string, holds: boolean, at: Onset): void {
  if (!holds) onsets.delete(key);
  else if (!onsets.has(key)) onsets.set(key, at);
}

export function isRolling({ planned }: Replica): boolean {
  return planned === 'start' || planned === 'restart';
}

/** Whether gateways may send a graph's requests to a replica that is in service. */
function serves(state: ClusterState, replica: Replica, graph: Graph): boolean {
  if (replica.presence === 'declared') return state.cluster?.settings.routeToUnknown === true;
  const binding = state.bindingsOf(graph).get(replica.id);
  return (
    provedReady(graph, binding, replica.incarnation) ||
    provedReady(graph, binding, replica.predecessor)
  );
}

/**
 * Where in one cluster the rules have to look, kept up by committed events, so that a sweep of a
 * healthy cluster touches no graph and no binding.
 */
export class Suspects {
  /** Published graphs that no replica serves, by uid. */
  readonly unserved = new Map<string, Onset>();
  /** Those of them that no replica is still binding for the first time, as one does thousands after an adoption. */
  readonly stranded = new Map<string, Onset>();
  /** Graphs whose storage is deleted, by uid. */
  readonly releasing = new Map<string, Onset>();
  /** The last change of a replica that was starting or restarting, if this coordinator saw one. */
  rolledAt: string | undefined;
  readonly #state: ClusterState;
  readonly #rolling = new Set<string>();
  readonly #faulty = new Map<string, Set<string>>();
  readonly #lagging = new Map<string, Onset>();
  #inService: Replica[] = [];

  constructor(state: ClusterState) {
    this.#state = state;
    for (const graph of state.graphs.values()) {
      for (const binding of state.bindingsOf(graph).values()) this.#noteBinding(binding, false);
    }
    this.#noteAll(null);
  }

  /** The uids of the graphs whose binding on a replica was last reported FAILED or STALE. */
  faultyOn(replica: string): Iterable<string> {
    return this.#faulty.get(replica) ?? [];
  }

  /** The first of an unbroken run of heartbeats whose watch was behind or not connected. */
  laggingSince({ role, id }: Lease): Onset {
    return this.#lagging.get(`${role} ${id}`) ?? null;
  }

  /** Takes events of this cluster that the state already holds. */
  follow(events: readonly Event[]): void {
    let everything: string | undefined;
    for (const event of events) {
      if (event.kind === 'replica') this.#noteReplica(event.value, event.deleted, event.at);
      if (event.kind === 'binding') this.#noteBinding(event.value, event.deleted);
      if (event.kind === 'binding') this.#noteGraph(event.value.graph, event.at);
      else if (event.kind === 'graph') this.#noteGraph(event.value.uid, event.at);
      else if (event.kind === 'replica' || event.kind === 'cluster') everything = event.at;
    }
    if (everything) this.#noteAll(everything);
  }

  /** Takes the cluster's current leases. One that is left out is forgotten. */
  hear(leases: readonly Lease[]): void {
    const before = new Map(this.#lagging);
    this.#lagging.clear();
    for (const { role, id, connected, lagMs, seenAt } of leases) {
      const key = `${role} ${id}`;
      if (!connected || lagMs >= CAUGHT_UP_MS) this.#lagging.set(key, before.get(key) ?? seenAt);
    }
  }

  #noteReplica(replica: Replica, deleted: boolean, at: string): void {
    if (this.#rolling.delete(replica.id) || isRolling(replica)) this.rolledAt = at;
    if (!deleted && isRolling(replica)) this.#rolling.add(replica.id);
  }

  #noteBinding({ replica, graph, state }: Binding, deleted: boolean): void {
    const graphs = this.#faulty.get(replica) ?? new Set<string>();
    if (!deleted && (state === 'FAILED' || state === 'STALE')) graphs.add(graph);
    else graphs.delete(graph);
    if (graphs.size) this.#faulty.set(replica, graphs);
    else this.#faulty.delete(replica);
  }

  #noteGraph(uid: string, at: Onset): void {
    const graph = this.#state.graphs.get(uid);
    const unserved =
      graph?.phase === 'published' &&
      !this.#inService.some((replica) => serves(this.#state, replica, graph));
    mark(this.unserved, uid, unserved, at);
    const stranded = unserved && !this.#isAwaited(graph);
    mark(this.stranded, uid, stranded, this.unserved.get(uid) ?? null);
    mark(this.releasing, uid, graph?.phase === 'releasing', at);
  }

  #isAwaited(graph: Graph): boolean {
    const bindings = this.#state.bindingsOf(graph);
    const loads = (replica: Replica): boolean =>
      statusOfBinding(graph, replica, bindings.get(replica.id)).state === 'LOADING';
    return !graph.wasReady && this.#inService.some(loads);
  }

  #noteAll(at: Onset): void {
    this.#inService = this.#state
      .replicaList()
      .filter(({ presence, draining }) => !draining && ['live', 'declared'].includes(presence));
    for (const uid of this.#state.graphs.keys()) this.#noteGraph(uid, at);
  }
}
