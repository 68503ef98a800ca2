import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isLeaving } from '../../contract/graph.ts';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { awaitsCall, isDelete, resultOf } from '../../contract/operation.ts';
import type { Operation } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { whyNotDeferred } from '../../contract/replica.ts';
import type { SchemaPatch } from '../../contract/schema/schema.ts';
import { specIndex, specSchema } from '../../contract/schema/spec.ts';
import type { GraphSpec } from '../../contract/schema/spec.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';
import { blankGraph } from '../rules/adoption.ts';
import { requireGraph, requireManaged } from '../rules/lookup.ts';
import { viewOfGraph } from '../views.ts';
import { assign, schemaAfter } from './advance.ts';
import { requireProvisioner } from './assign.ts';
import { open } from './move.ts';

/** A gateway whose caller is to make the engine's own call, and the id that it has chosen for the operation. */
export interface Taker {
  gateway: string;
  id: string;
  shared?: string | undefined;
}

/** Its caller waits for `waitMs`. If it has not begun by then, it never does. */
function awaited(draft: Draft, waitMs: number, taker?: Taker): Partial<Operation> {
  const status = { state: 'queued', expiresAt: draft.after(waitMs) } as const;
  if (!taker) return { status };
  const { id, gateway, shared } = taker;
  return { id, status, call: { gateway, result: null, ...(shared && { shared }) } };
}

function meaningOf(spec: GraphSpec): unknown {
  return [specSchema(spec).schema, spec.config ?? {}, specIndex(spec)];
}

function whyTaken(graph: Graph, spec: GraphSpec, mustBeNew: boolean): string | undefined {
  if (isLeaving(graph)) return 'is being dropped. Try again when it is gone';
  if (mustBeNew) return 'exists already';
  if (graph.origin === 'adopted') return 'exists already: it was found on the engine';
  return isDeepStrictEqual(meaningOf(graph.spec), meaningOf(spec))
    ? undefined
    : 'exists already, with another spec';
}

/** The graph of an operation, which may have gone. */
export function subjectOf(draft: Draft, operation: Operation): Graph {
  return draft.state.graphs.get(operation.graph) ?? blankGraph(draft, operation, operation.graph);
}

/** The operation that an earlier try of the same call has begun. */
export function begunBefore(
  draft: Draft,
  id: string,
  kind: Operation['kind'],
  name: GraphName,
): Operation | undefined {
  const found = draft.state.operations.get(id);
  if (found && (found.kind !== kind || graphPath(found) !== graphPath(name)))
    throw new ProblemError('conflict', `${id} is the id of another operation.`);
  return found;
}

/**
 * Reserves a name, or gives the graph that the same spec made before. With `id`, only the create that has this
 * id is the same. With `taker`, that gateway has found the name free on the engine.
 */
export function beginCreate(
  draft: Draft,
  name: GraphName,
  uid: string,
  spec: GraphSpec,
  { taker, id = taker?.id }: { taker?: Taker; id?: string | undefined } = {},
): { graph: Graph; operation: Operation | undefined } {
  const repeated = id && begunBefore(draft, id, 'create', name);
  if (repeated) return { graph: subjectOf(draft, repeated), operation: repeated };
  requireManaged(draft);
  const existing = draft.state.graphNamed(name);
  if (existing) {
    const why = whyTaken(existing, spec, id !== undefined);
    if (why === undefined) return { graph: existing, operation: createOf(draft.state, existing) };
    const graph = viewOfGraph(draft.state, existing, draft.nextRevision - 1);
    throw new ProblemError('conflict', `The graph ${graphPath(name)} ${why}.`, { graph });
  }
  requireProvisioner(draft);
  const notDeferred =
    specIndex(spec).mode === 'deferred' && whyNotDeferred(draft.state.replicaList());
  if (notDeferred) throw new ProblemError('engine-refused', `index.mode: ${notDeferred}`);
  const graph = { ...blankGraph(draft, name, uid), spec };
  const operation = open(draft, 'create', graph, {
    ...(id && { id }),
    ...(taker && awaited(draft, 0, taker)),
  });
  assign(draft, operation, graph);
  return { graph, operation };
}

export function createOf(state: ClusterState, graph: Graph): Operation | undefined {
  return state.operationsOn(graph.uid).find(({ kind }) => kind === 'create');
}

/** The graph, if its schema can be changed. */
export function requireChangeable(draft: Draft, name: GraphName): Graph {
  requireManaged(draft);
  const graph = requireGraph(draft.state, name);
  if (isLeaving(graph))
    throw new ProblemError('conflict', `The graph ${graphPath(graph)} is being dropped.`);
  requireProvisioner(draft);
  return graph;
}

/** `asked` is a patch for an agent to apply, or the gateway whose caller makes the call. */
export function beginSchemaChange(
  draft: Draft,
  name: GraphName,
  asked: { patch: SchemaPatch; basedOn: number | null } | Taker,
  waitMs: number,
): Operation {
  const graph = requireChangeable(draft, name);
  if ('gateway' in asked) return open(draft, 'schema', graph, awaited(draft, waitMs, asked));
  // With nothing before it, a mistake is no operation at all.
  if (draft.state.operationsOn(graph.uid).every((one) => resultOf(one) ?? one.index))
    schemaAfter(draft, graph, asked);
  const change = { ...asked, schema: null };
  return open(draft, 'schema', graph, { ...awaited(draft, waitMs), change });
}

/** Takes a graph off routing, and queues its delete. A second drop joins the first. */
export function beginDrop(
  draft: Draft,
  name: GraphName,
  { taker, waitMs = 0, id = randomUUID() }: { taker?: Taker; waitMs?: number; id?: string } = {},
): Operation {
  requireManaged(draft);
  const graph = requireGraph(draft.state, name);
  const path = graphPath(graph);
  const others = draft.state.operationsOn(graph.uid);
  const called = others.some((other) => other.kind !== 'schema' && awaitsCall(other));
  if (taker ? graph.phase !== 'published' : called) {
    const doing = graph.phase === 'preparing' ? 'created' : 'dropped';
    throw new ProblemError('conflict', `The graph ${path} is being ${doing}. Try again shortly.`);
  }
  const first = others.find(isDelete);
  if (first) return first;
  if (graph.phase === 'preparing' && !createOf(draft.state, graph)?.begun) {
    const gone: Graph = { ...graph, phase: 'releasing' };
    draft.remove('graph.dropped', 'graph', gone, `${path} was not created.`);
    return open(draft, 'drop', graph, { id, status: DELETED });
  }
  requireProvisioner(draft);
  const operation = open(draft, 'drop', graph, taker ? awaited(draft, waitMs, taker) : { id });
  const message = `${path} is being dropped, and is no longer routed.`;
  draft.put('graph.dropping', 'graph', { ...graph, phase: 'deleting' }, message);
  return operation;
}

const DELETED = { state: 'confirming', outcome: 'done', problem: null } as const;

/** A replica's findings may be this old, so one that has just let go is not asked again. */
const FINDINGS_LAG_MS = 70_000;

/**
 * A replica that was lost during a drop of ours was not asked to let go, and its server may not have heard.
 * The name is reserved again while it does, because a release may delete by name.
 */
export function resumeMissedDrops(draft: Draft): void {
  const { state } = draft;
  if (state.cluster?.settings.observe || state.cluster?.detachment) return;
  const missed = state
    .replicaList()
    .flatMap(({ id, presence, findings }) =>
      findings.flatMap(({ kind, graph: name }) =>
        presence === 'live' && kind === 'dropMissed' && name
          ? [{ id, name, path: graphPath(name) }]
          : [],
      ),
    );
  for (const { name, path } of missed) {
    const tombstone = state.tombstones.get(path);
    if (state.graphNamed(name) || !tombstone || draft.age(tombstone.droppedAt) < FINDINGS_LAG_MS)
      continue;
    const unreleased = missed.filter((one) => one.path === path).map(({ id }) => id);
    const blank = blankGraph(draft, name, randomUUID());
    const message = `The drop of ${path} was missed by ${unreleased.join(', ')}, and is being finished.`;
    open(draft, 'drop', blank, { status: DELETED });
    draft.put('graph.deleted', 'graph', { ...blank, phase: 'releasing', unreleased }, message);
  }
}
