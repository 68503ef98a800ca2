import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { ProblemError } from '../../contract/problem.ts';
import { whyNotDeferred } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Proof } from '../../contract/routes/agents.ts';
import { specIndex, specSchema } from '../../contract/spec.ts';
import type { GraphSpec } from '../../contract/spec.ts';
import type { Draft } from '../draft.ts';
import { viewOfGraph } from '../views.ts';
import { newWork, requireProvisioner } from './assignment.ts';
import type { Taker } from './assignment.ts';
import { noteSpace } from './clusters.ts';
import { requireManaged } from './lookup.ts';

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
    work: null,
    unreleased: [],
    error: null,
    nameDroppedAt: draft.state.tombstones.get(graphPath({ space, name }))?.droppedAt ?? null,
    retriedAt: null,
    createdAt: draft.at,
    publishedAt: null,
  };
}

function meaningOf(spec: GraphSpec): unknown {
  return [specSchema(spec).schema, spec.config ?? {}, specIndex(spec)];
}

function whyTaken(graph: Graph, spec: GraphSpec, native: boolean): string | undefined {
  if (graph.phase === 'deleting' || graph.phase === 'releasing')
    return 'is being dropped. Try again when it is gone';
  if (native) return 'exists already';
  if (graph.origin === 'adopted') return 'exists already: it was found on the engine';
  return isDeepStrictEqual(meaningOf(graph.spec), meaningOf(spec))
    ? undefined
    : 'exists already, with another spec';
}

/**
 * Reserves a name, or gives the graph that the same spec made before. With `taker`, that gateway has
 * found the name free on the engine, and takes the turn to create it there.
 */
export function reserveGraph(
  draft: Draft,
  name: GraphName,
  uid: string,
  spec: GraphSpec,
  taker?: Taker,
): Graph {
  requireManaged(draft);
  const existing = draft.state.graphNamed(name);
  if (existing) {
    const why = whyTaken(existing, spec, taker !== undefined);
    if (why === undefined) return existing;
    const graph = viewOfGraph(draft.state, existing, draft.nextRevision - 1);
    throw new ProblemError('conflict', `The graph ${graphPath(name)} ${why}.`, { graph });
  }
  const replica = requireProvisioner(draft);
  const notDeferred =
    specIndex(spec).mode === 'deferred' && whyNotDeferred(draft.state.replicaList());
  if (notDeferred) throw new ProblemError('engine-refused', `index.mode: ${notDeferred}`);
  const work = { ...newWork(draft, 'prepare', replica, taker), owned: taker !== undefined };
  const message = `${graphPath(name)} is reserved, and ${replica.id} is preparing it.`;
  return draft.put(
    'graph.reserved',
    'graph',
    { ...blankGraph(draft, name, uid), spec, work },
    message,
  );
}

/** Without a proof, as when the preparing replica cannot bind it, the first report gives the schema. */
export function publishGraph(draft: Draft, graph: Graph, proof: Proof | null): void {
  const published: Graph = {
    ...graph,
    ...proof,
    phase: 'published',
    publishedAt: draft.at,
    work: null,
  };
  noteSpace(draft, graph.space);
  draft.put(
    'graph.published',
    'graph',
    published,
    `${graphPath(graph)} is published, and replicas are binding it.`,
  );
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
