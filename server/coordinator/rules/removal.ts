import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';
import { removeBinding } from './bindings.ts';

export function noteReleased(draft: Draft, uid: string, replica: string): void {
  const graph = draft.state.graphs.get(uid);
  if (!graph?.unreleased.includes(replica)) return;
  removeBinding(draft, graph, replica);
  const unreleased = graph.unreleased.filter((id) => id !== replica);
  draft.put(
    'graph.released',
    'graph',
    { ...graph, unreleased },
    `${replica} has released ${graphPath(graph)}.`,
  );
}

export function freeName(draft: Draft, graph: Graph): void {
  for (const replica of [...draft.state.bindingsOf(graph).keys()])
    removeBinding(draft, graph, replica);
  const { cluster, space, name, error } = graph;
  const path = graphPath(graph);
  const tombstone = { cluster, space, name, revision: draft.nextRevision, droppedAt: draft.at };
  draft.put('tombstone.set', 'tombstone', tombstone, `The name ${path} is free.`);
  if (error === null) draft.remove('graph.dropped', 'graph', graph, `${path} is dropped.`);
  else draft.remove('graph.rolledBack', 'graph', graph, `${path} was rolled back: ${error}`);
}

export function expireTombstones(draft: Draft, keepMs: number): void {
  const keptAfter = draft.after(-keepMs);
  for (const tombstone of draft.state.tombstones.values()) {
    if (tombstone.droppedAt > keptAfter) continue;
    draft.remove(
      'tombstone.expired',
      'tombstone',
      tombstone,
      `The drop of ${graphPath(tombstone)} is no longer remembered.`,
    );
  }
}
