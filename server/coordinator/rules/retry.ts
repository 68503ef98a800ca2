import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';
import { requireReplica } from './lookup.ts';

/** Agents try again at once when a graph changes. For an old delete this is also the operator's consent. */
export function retryGraph(draft: Draft, graph: Graph): void {
  draft.put(
    'graph.retried',
    'graph',
    { ...graph, retriedAt: draft.at },
    `A retry of ${graphPath(graph)} was asked for.`,
  );
}

export function retryReplica(draft: Draft, id: string): void {
  requireReplica(draft.state, id);
  for (const graph of [...draft.state.graphs.values()]) {
    const state = draft.state.bindingsOf(graph).get(id)?.state;
    if (graph.phase === 'published' && (state === 'FAILED' || state === 'STALE'))
      retryGraph(draft, graph);
  }
}
