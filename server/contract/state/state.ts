import type { Alert } from '../alert.ts';
import type { Cluster, Space, Tombstone } from '../cluster.ts';
import type { Change, Kind } from '../event.ts';
import type { Binding, Graph } from '../graph.ts';
import { graphPath } from '../names.ts';
import type { GraphName } from '../names.ts';
import { isUnderWay } from '../operation.ts';
import type { Operation } from '../operation.ts';
import type { Gateway, Replica } from '../replica.ts';
import { statusOfGraph } from './status.ts';
import type { GraphStatus } from './status.ts';

const NO_BINDINGS: ReadonlyMap<string, Binding> = new Map();

function update<T>(map: Map<string, T>, key: string, change: { value: T; deleted: boolean }): void {
  if (change.deleted) map.delete(key);
  else map.set(key, change.value);
}

/** `value`, as the string that is `held` already if the two are equal. */
function shared<T extends string | null>(value: T, held: string | null | undefined): T {
  return value === held ? (held as T) : value;
}

/** One cluster as a run of changes leaves it. Each change costs the same however many graphs exist. */
export class ClusterState {
  cluster: Cluster | undefined;
  readonly spaces = new Map<string, Space>();
  readonly replicas = new Map<string, Replica>();
  readonly gateways = new Map<string, Gateway>();
  /** By uid. */
  readonly graphs = new Map<string, Graph>();
  /** By `graphPath`. */
  readonly tombstones = new Map<string, Tombstone>();
  readonly alerts = new Map<string, Alert>();
  readonly operations = new Map<string, Operation>();
  readonly openOperations = new Map<string, Operation>();
  /** The graphs that are being created or dropped, by uid. */
  readonly unsettled = new Map<string, Graph>();
  readonly #byPath = new Map<string, Graph>();
  readonly #bindings = new Map<string, Map<string, Binding>>();
  readonly #queues = new Map<string, readonly Operation[]>();
  #replicaList: Replica[] | undefined;
  #lastBinding: Binding | undefined;

  apply(change: Change): void {
    switch (change.kind) {
      case 'cluster':
        this.cluster = change.deleted ? undefined : change.value;
        return;
      case 'space':
        return update(this.spaces, change.value.name, change);
      case 'replica':
        this.#replicaList = undefined;
        return update(this.replicas, change.value.id, change);
      case 'gateway':
        return update(this.gateways, change.value.id, change);
      case 'tombstone':
        return update(this.tombstones, graphPath(change.value), change);
      case 'alert':
        return update(this.alerts, change.value.id, change);
      case 'graph': {
        const { value, deleted } = change;
        const settled =
          value.phase === 'published' && (value.wasReady || value.origin === 'adopted');
        update(this.graphs, value.uid, change);
        update(this.#byPath, graphPath(value), change);
        return update(this.unsettled, value.uid, { value, deleted: deleted || settled });
      }
      case 'operation': {
        const { value } = change;
        const deleted = change.deleted || value.status.state === 'ended';
        const others = this.operationsOn(value.graph).filter(({ id }) => id !== value.id);
        const queue = deleted ? others : [...others, value].sort((a, b) => a.revision - b.revision);
        update(this.operations, value.id, change);
        update(this.openOperations, value.id, { value, deleted });
        return update(this.#queues, value.graph, { value: queue, deleted: !queue.length });
      }
      case 'binding': {
        const bindings = this.#bindings.get(change.value.graph) ?? new Map<string, Binding>();
        const value = this.#compact(change.value);
        update(bindings, value.replica, { value, deleted: change.deleted });
        return update(this.#bindings, value.graph, { value: bindings, deleted: !bindings.size });
      }
    }
  }

  /** Bindings are most of the state, and as parsed each has its own copy of texts that others hold. */
  #compact(binding: Binding): Binding {
    const graph = this.graphs.get(binding.graph);
    const replica = this.replicas.get(binding.replica);
    const last = this.#lastBinding;
    return (this.#lastBinding = {
      graph: graph?.uid ?? binding.graph,
      replica: replica?.id ?? binding.replica,
      cluster: shared(binding.cluster, replica?.cluster),
      incarnation: shared(binding.incarnation, replica?.incarnation),
      state: shared(binding.state, 'READY'),
      generation: binding.generation,
      pinned: binding.pinned,
      fingerprint: shared(binding.fingerprint, graph?.fingerprint),
      schema: binding.schema,
      error: shared(binding.error, last?.error),
      attempts: binding.attempts,
      nextTryAt: binding.nextTryAt,
      since: shared(binding.since, last?.since),
    });
  }

  graphNamed(name: GraphName): Graph | undefined {
    return this.#byPath.get(graphPath(name));
  }

  /** By `graphPath`. */
  graphAt(path: string): Graph | undefined {
    return this.#byPath.get(path);
  }

  /** A graph's bindings, by replica. */
  bindingsOf(graph: Pick<Graph, 'uid'>): ReadonlyMap<string, Binding> {
    return this.#bindings.get(graph.uid) ?? NO_BINDINGS;
  }

  /** The open operations of the graph with this uid, in the order in which they were asked for. */
  operationsOn(graph: string): readonly Operation[] {
    return this.#queues.get(graph) ?? [];
  }

  /** The one that the engine may be in the middle of. */
  underWayOn(graph: string): Operation | undefined {
    return this.#queues.get(graph)?.find(isUnderWay);
  }

  /** The replicas in the order in which they are always shown. */
  replicaList(): readonly Replica[] {
    this.#replicaList ??= [...this.replicas.values()].sort((a, b) =>
      a.id.localeCompare(b.id, 'en', { numeric: true }),
    );
    return this.#replicaList;
  }

  statusOf(graph: Graph): GraphStatus {
    const trouble = this.underWayOn(graph.uid)?.error;
    return statusOfGraph(graph, this.replicaList(), this.bindingsOf(graph), trouble);
  }

  /** The changes that make an empty state equal to this one, or those of some kinds. */
  *snapshot(kinds?: readonly Kind[]): Generator<Change> {
    for (const [kind, values] of Object.entries(this.#entities()) as [Kind, Iterable<object>][]) {
      if (kinds && !kinds.includes(kind)) continue;
      for (const value of values) yield { kind, value, deleted: false } as Change;
    }
  }

  #entities(): Record<Kind, Iterable<object>> {
    return {
      cluster: this.cluster ? [this.cluster] : [],
      space: this.spaces.values(),
      replica: this.replicas.values(),
      gateway: this.gateways.values(),
      graph: this.graphs.values(),
      binding: this.#allBindings(),
      operation: this.operations.values(),
      tombstone: this.tombstones.values(),
      alert: this.alerts.values(),
    };
  }

  *#allBindings(): Generator<Binding> {
    for (const bindings of this.#bindings.values()) yield* bindings.values();
  }
}

export function clusterOf(change: Change): string {
  return change.kind === 'cluster' ? change.value.name : change.value.cluster;
}
