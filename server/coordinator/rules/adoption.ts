import { randomUUID } from 'node:crypto';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Draft } from '../draft.ts';
import { noteSpace } from './clusters.ts';

export function blankGraph(draft: Draft, { space, name }: GraphName, uid: string): Graph {
  return {
    uid,
    cluster: draft.cluster.name,
    space,
    name,
    origin: 'created',
    phase: 'preparing',
    spec: {},
    generation: 1,
    fingerprint: null,
    schema: null,
    wasReady: false,
    generationRevision: 0,
    changedBy: null,
    size: null,
    guards: null,
    searchAskedFor: [],
    unreleased: [],
    error: null,
    nameDroppedAt: draft.state.tombstones.get(graphPath({ space, name }))?.droppedAt ?? null,
    retriedAt: null,
    createdAt: draft.at,
    publishedAt: null,
  };
}

export function adoptGraph(draft: Draft, name: GraphName, uid: string = randomUUID()): void {
  const graph: Graph = {
    ...blankGraph(draft, name, uid),
    origin: 'adopted',
    phase: 'published',
    publishedAt: draft.at,
  };
  noteSpace(draft, name.space);
  draft.put(
    'graph.adopted',
    'graph',
    graph,
    `${graphPath(name)} was found on the engine, and adopted.`,
  );
}

export function adoptFound(draft: Draft, found: RouteRequest<'adoptGraphs'>['body']): void {
  const { state } = draft;
  for (const space of found.spaces) noteSpace(draft, space);
  for (const graph of found.graphs) {
    const droppedSince = (state.tombstones.get(graphPath(graph))?.revision ?? 0) > found.revision;
    const known = state.graphNamed(graph) ?? state.graphs.get(graph.uid ?? '');
    if (!known && !droppedSince) adoptGraph(draft, graph, graph.uid);
  }
}
