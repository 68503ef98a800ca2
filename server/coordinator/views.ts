import type { Alert } from '../contract/alert.ts';
import type { Cluster } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import { replicaState, stateOfReplica } from '../contract/replica.ts';
import type { Replica, Vitals } from '../contract/replica.ts';
import type { ClusterState } from '../contract/state.ts';
import { bindingState, graphState, statusOfBinding } from '../contract/status.ts';
import type {
  BindingView,
  ClusterView,
  GraphRow,
  GraphView,
  ReplicaView,
} from '../contract/views.ts';

function tally<T extends string>(options: readonly T[], values: T[]): Record<T, number> {
  const counts = Object.fromEntries(options.map((option) => [option, 0])) as Record<T, number>;
  for (const value of values) counts[value]++;
  return counts;
}

export function publishedGraphs(state: ClusterState): Graph[] {
  return [...state.graphs.values()].filter(({ phase }) => phase === 'published');
}

export function rowOfGraph(state: ClusterState, graph: Graph): GraphRow {
  const { uid, cluster, space, name, origin, generation, createdAt } = graph;
  return {
    name,
    uid,
    cluster,
    space,
    origin,
    generation,
    createdAt,
    status: state.statusOf(graph),
  };
}

export function viewOfGraph(state: ClusterState, graph: Graph, revision: number): GraphView {
  const { spec, schema, fingerprint, publishedAt, work } = graph;
  const leftOut = state
    .replicaList()
    .map((replica) => ({ id: replica.id, state: stateOfReplica(replica) }))
    .filter((replica) => replica.state !== 'live');
  return {
    ...rowOfGraph(state, graph),
    spec,
    schema,
    fingerprint,
    publishedAt,
    work,
    leftOut,
    revision,
  };
}

export function viewOfBinding(state: ClusterState, graph: Graph, replica: Replica): BindingView {
  const binding = state.bindingsOf(graph).get(replica.id);
  const { uid, space, name, generation } = graph;
  return {
    ...statusOfBinding(graph, replica, binding),
    graph: { uid, space, name, generation },
    fingerprint: binding?.fingerprint ?? null,
    schema: binding?.schema ?? null,
  };
}

export function viewOfReplica(
  state: ClusterState,
  replica: Replica,
  vitals: Vitals | null,
): ReplicaView {
  const states = publishedGraphs(state).map(
    (graph) => statusOfBinding(graph, replica, state.bindingsOf(graph).get(replica.id)).state,
  );
  return {
    ...replica,
    state: stateOfReplica(replica),
    bindings: tally(bindingState.options, states),
    vitals,
  };
}

export function viewOfCluster(state: ClusterState, cluster: Cluster, now: number): ClusterView {
  const open = [...state.alerts.values()].filter(({ resolvedAt }) => resolvedAt === null);
  const attended = ({ acknowledged, silenced }: Alert): boolean =>
    [acknowledged, silenced].some((mute) => mute && Date.parse(mute.until) > now);
  return {
    ...cluster,
    graphs: tally(
      graphState.options,
      [...state.graphs.values()].map((graph) => state.statusOf(graph).state),
    ),
    replicas: tally(replicaState.options, state.replicaList().map(stateOfReplica)),
    alerts: { open: open.length, unattended: open.filter((alert) => !attended(alert)).length },
  };
}
