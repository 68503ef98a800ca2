import { randomUUID } from 'node:crypto';
import type { Cluster } from '../contract/cluster.ts';
import type { Change, Entities, Event, EventType, Kind } from '../contract/event.ts';
import { graphPath } from '../contract/names.ts';
import { runnerOf } from '../contract/operation.ts';
import { ProblemError } from '../contract/api/problem.ts';
import type { ClusterState } from '../contract/state/state.ts';
import type { Lease } from '../store/leases.ts';

/** What a rule may know besides the state. Rules do no I/O and read no clock. */
export interface Circumstances {
  actor: string;
  /** The database's time, in milliseconds. */
  now: number;
  /** The revision that the state is at. */
  revision: number;
  leaseOf(role: Lease['role'], id: string): Lease | undefined;
}

function stored(state: ClusterState, change: Change): Change['value'] | undefined {
  switch (change.kind) {
    case 'cluster':
      return state.cluster;
    case 'space':
      return state.spaces.get(change.value.name);
    case 'replica':
      return state.replicas.get(change.value.id);
    case 'gateway':
      return state.gateways.get(change.value.id);
    case 'graph':
      return state.graphs.get(change.value.uid);
    case 'binding':
      return state.bindingsOf({ uid: change.value.graph }).get(change.value.replica);
    case 'operation':
      return state.operations.get(change.value.id);
    case 'tombstone':
      return state.tombstones.get(graphPath(change.value));
    case 'alert':
      return state.alerts.get(change.value.id);
  }
}

function subjectOf(
  state: ClusterState,
  change: Change,
): Pick<Event, 'graph' | 'space' | 'name' | 'replica'> {
  const about = (
    graph?: { uid?: string; space: string; name: string } | null,
    replica?: string | null,
  ) => ({
    graph: graph?.uid ?? null,
    space: graph?.space ?? null,
    name: graph?.name ?? null,
    replica: replica ?? null,
  });
  switch (change.kind) {
    case 'replica':
      return about(null, change.value.id);
    case 'graph': {
      const operation = state.underWayOn(change.value.uid);
      return about(change.value, operation && runnerOf(operation)?.replica);
    }
    case 'operation':
      return about({ ...change.value, uid: change.value.graph }, runnerOf(change.value)?.replica);
    case 'binding':
      return about(state.graphs.get(change.value.graph), change.value.replica);
    case 'alert': {
      const { graph, replica } = change.value;
      return about(graph && (state.graphNamed(graph) ?? graph), replica);
    }
    default:
      return about();
  }
}

/**
 * The changes that one decision makes to one cluster. They show in `state` at once, so that rules can
 * build on each other, and are undone before anything else can look: only a commit makes them real.
 */
export class Draft {
  readonly name: string;
  readonly state: ClusterState;
  readonly now: number;
  /** `now`, as entities hold it. */
  readonly at: string;
  readonly leaseOf: Circumstances['leaseOf'];
  readonly events: Event[] = [];
  actor: string;
  readonly #base: number;
  readonly #inverses: Change[] = [];

  constructor(name: string, state: ClusterState, circumstances: Circumstances) {
    this.name = name;
    this.state = state;
    this.now = circumstances.now;
    this.at = new Date(circumstances.now).toISOString();
    this.leaseOf = (role, id) => circumstances.leaseOf(role, id);
    this.actor = circumstances.actor;
    this.#base = circumstances.revision;
  }

  get cluster(): Cluster {
    if (!this.state.cluster) throw noSuchCluster(this.name);
    return this.state.cluster;
  }

  /** The revision that the next event will have. */
  get nextRevision(): number {
    return this.#base + this.events.length + 1;
  }

  /** The time `ms` from now, as entities hold it. */
  after(ms: number): string {
    return new Date(this.now + ms).toISOString();
  }

  /** The milliseconds since `time`. */
  age(time: string): number {
    return this.now - Date.parse(time);
  }

  put<K extends Kind>(type: EventType, kind: K, value: Entities[K], message: string): Entities[K] {
    this.#record(type, { kind, value, deleted: false } as Change, message);
    return value;
  }

  remove<K extends Kind>(type: EventType, kind: K, value: Entities[K], message: string): void {
    this.#record(type, { kind, value, deleted: true } as Change, message);
  }

  undo(): void {
    for (const inverse of this.#inverses.splice(0).reverse()) this.state.apply(inverse);
  }

  #record(type: EventType, change: Change, message: string): void {
    const before = stored(this.state, change);
    this.#inverses.push({
      kind: change.kind,
      value: before ?? change.value,
      deleted: !before,
    } as Change);
    const head = { revision: this.nextRevision, id: randomUUID(), at: this.at, actor: this.actor };
    this.events.push({
      ...head,
      type,
      message,
      cluster: this.name,
      ...subjectOf(this.state, change),
      ...change,
    });
    this.state.apply(change);
  }
}

export function noSuchCluster(name: string): ProblemError {
  return new ProblemError('not-found', `There is no cluster "${name}".`);
}

/** The actor of what the coordinator decides by itself. */
export const COORDINATOR = 'coordinator';
