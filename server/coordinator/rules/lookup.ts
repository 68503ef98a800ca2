import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';

export function requireGraph(state: ClusterState, name: GraphName): Graph {
  const graph = state.graphNamed(name);
  if (!graph) throw new ProblemError('not-found', `There is no graph ${graphPath(name)}.`);
  return graph;
}

export function requireReplica(state: ClusterState, id: string): Replica {
  const replica = state.replicas.get(id);
  if (!replica) throw new ProblemError('not-found', `There is no replica "${id}".`);
  return replica;
}

/** The replica, if `incarnation` still speaks for it. */
export function requireIncarnation(state: ClusterState, id: string, incarnation: string): Replica {
  const replica = state.replicas.get(id);
  if (replica?.incarnation === incarnation) return replica;
  throw new ProblemError('fenced', `This is not the current incarnation of the replica "${id}".`);
}

export function requireManaged(draft: Draft): void {
  if (draft.cluster.detachment) {
    throw new ProblemError(
      'observed',
      `The cluster "${draft.name}" is detached. Run \`graphwarden cluster attach\` to manage it again.`,
    );
  }
  if (draft.cluster.settings.observe) {
    throw new ProblemError(
      'observed',
      `The cluster "${draft.name}" is only observed. Start without --observe to change it.`,
    );
  }
}
