import { isLeaving } from '../../contract/graph.ts';
import type { Graph } from '../../contract/graph.ts';
import { limits } from '../../contract/limits.ts';
import { asMessage, graphPath } from '../../contract/names.ts';
import { awaitsCall, isDelete } from '../../contract/operation.ts';
import type { Operation, Result, Runner } from '../../contract/operation.ts';
import { badInput, isProblem, ProblemError } from '../../contract/api/problem.ts';
import { mergeSchema } from '../../contract/schema/merge.ts';
import { planSchema } from '../../contract/schema/plan.ts';
import type { GraphSchema } from '../../contract/schema/schema.ts';
import { fieldsIn, fieldsOf, same } from '../../contract/schema/tidy.ts';
import { dialectOf } from '../../engines/list.ts';
import type { Draft } from '../draft.ts';
import { requireManaged } from '../rules/lookup.ts';
import { freeName } from '../rules/removal.ts';
import { viewOfGraph } from '../views.ts';
import { awaitedBy, isPrompt, nextRunner, obstacleTo, quietMsOf } from './assign.ts';
import { isConfirmed } from './confirm.ts';
import { changesUnderBuilds, needsAgent } from './indexes.ts';
import { isLost, livenessOf } from './liveness.ts';
import { move } from './move.ts';
import { NOUNS } from './words.ts';

const DROPPED = { code: 'conflict', detail: 'The graph was dropped.' } as const;

/** Ends an operation whose caller waits no longer, unless it has been given to somebody who may write. */
export function withdraw(draft: Draft, id: string, why: string): void {
  const operation = draft.state.operations.get(id);
  if (!operation || !('expiresAt' in operation.status) || !operation.status.expiresAt) return;
  const detail = `It was not run, as ${obstacleTo(draft, operation) ?? why}. Try again.`;
  move(draft, operation, { type: 'cancel', problem: { code: 'unavailable', detail } });
}

export function requireGeneration(draft: Draft, graph: Graph, basedOn: number | null): void {
  if (basedOn === null || basedOn === graph.generation) return;
  const by = graph.changedBy === null ? '' : `, by ${graph.changedBy}`;
  const detail = `The schema of ${graphPath(graph)} has changed${by}: it is at generation ${graph.generation}, not ${basedOn}. Read it again.`;
  throw new ProblemError('generation-changed', detail, {
    graph: viewOfGraph(draft.state, graph, draft.nextRevision - 1),
  });
}

/** The schema that a change is to leave, or why it cannot be made on the graph as it now is. */
export function schemaAfter(
  draft: Draft,
  graph: Graph,
  { patch, basedOn, whole }: Pick<SchemaChange, 'patch' | 'basedOn' | 'whole'>,
): GraphSchema {
  requireGeneration(draft, graph, basedOn);
  const dialect = dialectOf(draft.cluster.engine);
  const { schema, errors } = whole
    ? planSchema(graph.schema ?? {}, patch, dialect, false)
    : mergeSchema(graph.schema ?? {}, patch, dialect);
  const after = dialect.canonical?.(schema) ?? schema;
  errors.push(...changesUnderBuilds(draft, graph, after));
  if (errors.length) throw badInput(errors);
  return after;
}
type SchemaChange = NonNullable<Operation['change']>;

/** A schema change is judged against the graph as the changes before it have left it. */
function prepare(draft: Draft, operation: Operation, graph: Graph): [Operation, Graph] {
  if (operation.kind !== 'schema' || operation.attempt > 0) return [operation, graph];
  requireManaged(draft);
  if (!operation.change || operation.change.index || operation.change.remove)
    return [operation, graph];
  const schema = schemaAfter(draft, graph, operation.change);
  const asked = Object.entries(schema.search ?? {})
    .filter(
      ([name, index]) =>
        !same(fieldsOf('search', index), fieldsIn(graph.schema ?? {}, 'search', name)),
    )
    .map(([name]) => name);
  return [
    { ...operation, change: { ...operation.change, schema } },
    { ...graph, searchAskedFor: [...new Set([...graph.searchAskedFor, ...asked])] },
  ];
}

/** Gives a queued operation its next attempt, if anybody can run it. */
export function assign(draft: Draft, queued: Operation, unchanged: Graph): void {
  const replica = nextRunner(draft, queued);
  if (!replica?.incarnation) return;
  const runner = { replica: replica.id, incarnation: replica.incarnation };
  const prepared = queued.kind !== 'schema' || replica.capabilities?.coherentSchema === true;
  try {
    const [operation, graph] = prepare(draft, queued, unchanged);
    move(draft, operation, { type: 'assign', runner, prepared }, { graph });
  } catch (error) {
    if (!isProblem(error, 'bad-input', 'generation-changed', 'observed')) throw error;
    const problem = { code: error.problem.code, detail: asMessage(error.message) };
    move(draft, queued, { type: 'finish', result: { outcome: 'refused', problem } as Result });
  }
}

/** An agent that is lost or late keeps its attempt while no other could do better. */
function isReplaceable(
  draft: Draft,
  operation: Operation,
  { replica, incarnation }: Runner,
): boolean {
  const liveness = livenessOf(draft, 'replica', replica, incarnation);
  if (liveness === 'prompt') return false;
  const next = nextRunner(draft, operation);
  return next !== undefined && (liveness === 'lost' || isPrompt(draft, next));
}

/** Nothing is removed unless all that was to come first has. */
function failureBefore({ state }: Draft, { follows }: Operation): Result['problem'] {
  for (const { kind, status } of follows.flatMap((id) => state.operations.get(id) ?? [])) {
    if (status.state === 'ended' && status.problem)
      return {
        code: 'conflict',
        detail: `The ${NOUNS[kind]} before it ended as ${status.outcome}.`,
      };
  }
  return null;
}

/** Takes the one step, if any, that the time and the state of the cluster allow. */
function step(draft: Draft, operation: Operation): unknown {
  const { status, call } = operation;
  const graph = draft.state.graphs.get(operation.graph);
  const overtaken = !isDelete(operation) && (!graph || isLeaving(graph));
  const lose = (): unknown =>
    move(draft, operation, { type: 'lose', quietMs: quietMsOf(draft, operation) });

  if (overtaken && !move(draft, operation, { type: 'cancel', problem: DROPPED })) return;
  if (status.state === 'quarantined') return move(draft, operation, { type: 'release' });
  if (status.state === 'confirming') {
    if (!isConfirmed(draft, operation, status)) return;
    if (graph && isDelete(operation) && status.outcome === 'done') freeName(draft, graph);
    return move(draft, operation, { type: 'release' });
  }

  const expired = 'expiresAt' in status && status.expiresAt && draft.age(status.expiresAt) > 0;
  const abandoned =
    expired || (call && awaitsCall(operation) && isLost(draft, 'gateway', call.gateway));
  if (status.state === 'running' && call) return abandoned && lose();
  if (abandoned) return withdraw(draft, operation.id, 'its caller did not wait');
  if (status.state === 'queued') {
    const failed = operation.index?.goal !== 'build' && failureBefore(draft, operation);
    if (failed) return move(draft, operation, { type: 'cancel', problem: failed });
    if (!graph || awaitedBy(draft, operation)) return;
    if (operation.index && !needsAgent(draft, operation, operation.index, graph)) return;
    return !obstacleTo(draft, operation) && assign(draft, operation, graph);
  }
  // A drop is the way to give up what keeps failing.
  if (overtaken && operation.error !== null) return lose();
  return 'replica' in status && isReplaceable(draft, operation, status) && lose();
}

/** Takes every step that a graph's operations can take now. */
export function advance(draft: Draft, uid: string): void {
  for (let seen = -1; seen !== draft.events.length;) {
    seen = draft.events.length;
    for (const { id } of draft.state.operationsOn(uid)) {
      const operation = draft.state.openOperations.get(id);
      if (operation) step(draft, operation);
    }
  }
}

/** An ended operation is kept this long whatever the retention, as its caller may yet ask for the outcome. */
const KEPT_AT_LEAST_MS = 60_000;

/** Forgets the ended operations that are older than `keepMs`, or beyond the newest `limits.endedOperations`. */
export function expireOperations(draft: Draft, keepMs: number): void {
  const ended = [...draft.state.operations.values()].filter(
    ({ status }) => status.state === 'ended',
  );
  ended.sort((a, b) => b.revision - a.revision);
  for (const [place, operation] of ended.entries()) {
    const ms = Math.max(KEPT_AT_LEAST_MS, place < limits.endedOperations ? keepMs : 0);
    if (draft.age(operation.since) < ms) continue;
    const message = `The ${NOUNS[operation.kind]} of ${graphPath(operation)} is no longer remembered.`;
    draft.remove('operation.expired', 'operation', operation, message);
  }
}
