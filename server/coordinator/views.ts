import type { Alert } from '../contract/alert.ts';
import type { Cluster } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import { isMissed, replicaState, stateOfReplica } from '../contract/replica.ts';
import type { Replica } from '../contract/replica.ts';
import type { ClusterState } from '../contract/state/state.ts';
import { statusOfBinding } from '../contract/state/status.ts';
import type {
  BindingView,
  ClusterView,
  GraphRow,
  GraphSummary,
  GraphView,
  ReplicaView,
} from '../contract/state/views.ts';
import { tally } from './census/census.ts';
import type { Census } from './census/census.ts';

const EXCERPT = 200;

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

function excerpt(text: string): string {
  return text.length > EXCERPT ? `${[...text].slice(0, EXCERPT).join('')}…` : text;
}

export function summaryOfGraph(state: ClusterState, graph: Graph): GraphSummary {
  const { status, ...row } = rowOfGraph(state, graph);
  const { replicas, error, ...counts } = status;
  const bound = graph.phase === 'published' ? replicas : [];
  return {
    ...row,
    ...counts,
    error: error && excerpt(error),
    bindings: Object.fromEntries(bound.map(({ id, state }) => [id, state])),
    errors: Object.fromEntries(
      bound.flatMap(({ id, error }) => (error === null ? [] : [[id, excerpt(error)]])),
    ),
  };
}

export function viewOfGraph(state: ClusterState, graph: Graph, revision: number): GraphView {
  const { spec, schema, fingerprint, publishedAt } = graph;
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
  census: Census,
  replica: Replica,
  observed: Pick<ReplicaView, 'vitals' | 'usedBy'>,
): ReplicaView {
  return {
    ...replica,
    state: stateOfReplica(replica),
    bindings: census.bindingsOn(replica.id),
    ...observed,
  };
}

export function viewOfCluster(
  state: ClusterState,
  census: Census,
  cluster: Cluster,
  now: number,
): ClusterView {
  const open = [...state.alerts.values()].filter(({ resolvedAt }) => resolvedAt === null);
  const attended = ({ acknowledged, silenced }: Alert): boolean =>
    [acknowledged, silenced].some((mute) => mute && Date.parse(mute.until) > now);
  return {
    ...cluster,
    graphs: census.graphs,
    replicas: tally(replicaState.options, state.replicaList().map(stateOfReplica)),
    missed: state.replicaList().filter(isMissed).length,
    alerts: { open: open.length, unattended: open.filter((alert) => !attended(alert)).length },
  };
}
