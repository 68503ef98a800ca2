import type { Graph, Work } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { ProblemError } from '../../contract/problem.ts';
import type { Draft } from '../draft.ts';
import { newWork, quietAfter, requireProvisioner } from './assignment.ts';
import type { Taker } from './assignment.ts';
import { removeBinding } from './bindings.ts';
import { requireGraph, requireManaged } from './lookup.ts';

/** Frees a name under which nothing of ours was made. */
export function cancelReservation(draft: Draft, graph: Graph, error: string | null): void {
  const gone: Graph = { ...graph, phase: 'releasing', work: null, error };
  const message = `${graphPath(graph)} was not created${error === null ? '.' : `: ${error}`}`;
  draft.remove(error === null ? 'graph.dropped' : 'graph.rolledBack', 'graph', gone, message);
}

/** Undoes a create. Storage is deleted only if it was proven absent before the create began. */
export function rollBack(draft: Draft, graph: Graph, prepare: Work, error: string): void {
  if (!prepare.owned) return cancelReservation(draft, graph, error);
  // That proof is as old as the create, so the delete is too.
  const work = { ...newWork(draft, 'rollback', null), since: prepare.since };
  const message = `${graphPath(graph)} could not be prepared, and is being rolled back: ${error}`;
  draft.put('graph.failed', 'graph', { ...graph, phase: 'deleting', work, error }, message);
}

/** Takes a graph off routing. With `taker`, that gateway takes the turn to delete it. */
export function beginDrop(draft: Draft, name: GraphName, taker?: Taker): Graph {
  requireManaged(draft);
  const graph = requireGraph(draft.state, name);
  const { phase, work: open } = graph;
  if (taker === undefined ? open?.turn && open.kind !== 'schema' : phase !== 'published') {
    const doing = phase === 'preparing' ? 'created' : 'dropped';
    throw new ProblemError(
      'conflict',
      `The graph ${graphPath(name)} is being ${doing}. Try again shortly.`,
    );
  }
  if (phase === 'deleting' || phase === 'releasing') return graph;
  if (phase === 'preparing' && !open?.owned) {
    cancelReservation(draft, graph, null);
    return graph;
  }
  const replica = requireProvisioner(draft);
  const work = newWork(draft, 'drop', taker ? replica : null, taker);
  if (open?.kind === 'prepare') work.notBefore = quietAfter(draft, open);
  const message = `${graphPath(graph)} is being dropped, and is no longer routed.`;
  return draft.put('graph.dropping', 'graph', { ...graph, phase: 'deleting', work }, message);
}

/** Puts back a graph that the engine would not drop. */
export function abandonDrop(draft: Draft, graph: Graph, error: string): void {
  const message = `${graphPath(graph)} was not dropped: ${error}`;
  draft.put('graph.dropRefused', 'graph', { ...graph, phase: 'published', work: null }, message);
}

/** The storage is gone, and each live replica must confirm that it has let go. */
export function beginRelease(draft: Draft, graph: Graph): void {
  const live = draft.state.replicaList().filter(({ presence }) => presence === 'live');
  const releasing: Graph = {
    ...graph,
    phase: 'releasing',
    work: null,
    unreleased: live.map(({ id }) => id),
  };
  draft.put('graph.deleted', 'graph', releasing, `The storage of ${graphPath(graph)} is deleted.`);
}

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

/** Frees the name once no live replica holds the graph. A lost one lets go when it returns. */
export function finishRelease(draft: Draft, graph: Graph): void {
  if (graph.unreleased.some((id) => draft.state.replicas.get(id)?.presence === 'live')) return;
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
