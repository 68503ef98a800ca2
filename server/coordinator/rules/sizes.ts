import type { GraphSize } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';

/** However many plans ask, a graph is measured no more often. */
const KEPT_MS = 60_000;

export function askSize(draft: Draft, uid: string): void {
  const graph = draft.state.graphs.get(uid);
  if (!graph || (graph.size && draft.age(graph.size.askedAt) < KEPT_MS)) return;
  const size = { askedAt: draft.at, found: null };
  draft.put(
    'graph.sizing',
    'graph',
    { ...graph, size },
    `A plan asks for the size of ${graphPath(graph)}.`,
  );
}

export function noteSize(draft: Draft, uid: string, found: GraphSize): void {
  const graph = draft.state.graphs.get(uid);
  if (!graph?.size) return;
  const size = { ...graph.size, found };
  draft.put(
    'graph.sizing',
    'graph',
    { ...graph, size },
    `The size of ${graphPath(graph)} is estimated.`,
  );
}
