import type { Alert } from './alert.ts';
import type { Cluster, Space, Tombstone } from './cluster.ts';
import type { Change } from './event.ts';
import type { Binding, Graph } from './graph.ts';
import { graphPath } from './names.ts';
import type { GraphName } from './names.ts';
import type { Gateway, Replica } from './replica.ts';
import { statusOfGraph } from './status.ts';
import type { GraphStatus } from './status.ts';

const NO_BINDINGS: ReadonlyMap<string, Binding> = new Map();

function update<T>(map: Map<string, T>, key: string, change: { value: T; deleted: boolean }): void {
  if (change.deleted) map.delete(key);
  else map.set(key, change.value);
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
  /** The graphs that have work open or have never been ready, by uid. */
  readonly unsettled = new Map<string, Graph>();
  readonly #byPath = new Map<string, Graph>();
  readonly #bindings = new Map<string, Map<string, Binding>>();
  #replicaList: Replica[] | undefined;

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
        const settled = value.phase === 'published' && value.wasReady && !value.work;
        update(this.graphs, value.uid, change);
        update(this.#byPath, graphPath(value), change);
        return update(this.unsettled, value.uid, { value, deleted: deleted || settled });
      }
      case 'binding': {
        const bindings = this.#bindings.get(change.value.graph) ?? new Map<string, Binding>();
        update(bindings, change.value.replica, change);
        return update(this.#bindings, change.value.graph, {
          value: bindings,
          deleted: !bindings.size,
        });
      }
    }
  }

  graphNamed(name: GraphName): Graph | undefined {
    return this.#byPath.get(graphPath(name));
  }

  /** A graph's bindings, by replica. */
  bindingsOf(graph: Pick<Graph, 'uid'>): ReadonlyMap<string, Binding> {
    return this.#bindings.get(graph.uid) ?? NO_BINDINGS;
  }

  /** The replicas in the order in which they are always shown. */
  replicaList(): readonly Replica[] {
    this.#replicaList ??= [...this.replicas.values()].sort((a, b) =>
      a.id.localeCompare(b.id, 'en', { numeric: true }),
    );
    return this.#replicaList;
  }

  statusOf(graph: Graph): GraphStatus {
    return statusOfGraph(graph, this.replicaList(), this.bindingsOf(graph));
  }

  /** The changes that make an empty state equal to this one. */
  *snapshot(): Generator<Change> {
    const deleted = false;
    if (this.cluster) yield { kind: 'cluster', value: this.cluster, deleted };
    for (const value of this.spaces.values()) yield { kind: 'space', value, deleted };
    for (const value of this.replicas.values()) yield { kind: 'replica', value, deleted };
    for (const value of this.gateways.values()) yield { kind: 'gateway', value, deleted };
    for (const value of this.graphs.values()) yield { kind: 'graph', value, deleted };
    for (const bindings of this.#bindings.values()) {
      for (const value of bindings.values()) yield { kind: 'binding', value, deleted };
    }
    for (const value of this.tombstones.values()) yield { kind: 'tombstone', value, deleted };
    for (const value of this.alerts.values()) yield { kind: 'alert', value, deleted };
  }
}

export function clusterOf(change: Change): string {
  return change.kind === 'cluster' ? change.value.name : change.value.cluster;
}
