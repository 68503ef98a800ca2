import { isLeaving } from '../../contract/graph.ts';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Operation } from '../../contract/operation.ts';
import type { ProblemCode } from '../../contract/api/problem.ts';
import type { GraphStatus } from '../../contract/state/status.ts';
import { judgeWait } from '../../contract/state/wait.ts';
import type { WaitLevel } from '../../contract/state/wait.ts';
import { awaitsOperator, obstacleTo } from './assign.ts';
import { holdersOf, unspread } from './confirm.ts';
import { isLost } from './liveness.ts';
import type { Facts } from './liveness.ts';
import { DOING } from './words.ts';

/** What a caller is told. `open` is no answer yet. */
export type Verdict = 'met' | 'open' | { code: ProblemCode; detail: string };

function notReady({ ready, total, replicas }: GraphStatus): string {
  const named = replicas
    .filter(({ counted, state }) => counted && state !== 'READY')
    .map(({ id, state, error }) => `${id} is ${state}${error ? ` (${error})` : ''}`);
  return total ? `it is ready on ${ready} of ${total}; ${named.join('; ')}` : 'no replica is live';
}

/** What an operation that has not ended waits for, as a clause. */
export function holdUpOf(facts: Facts, operation: Operation): string | null {
  const { kind, status, call, error } = operation;
  const graph = facts.state.graphs.get(operation.graph);
  if (status.state === 'ended' || !graph) return null;
  if (status.state === 'quarantined') return `an earlier call may arrive until ${status.until}`;
  const switching = facts.state.openOperations.get(operation.index?.switching ?? '');
  if (switching) return holdUpOf(facts, switching);
  if (status.state === 'queued' && error && operation.index)
    return `its last try failed (${error})`;
  if (status.state === 'queued') return obstacleTo(facts, operation) ?? 'it is next';
  if (status.state === 'confirming') {
    if (kind === 'schema') return unspread(facts, graph, operation.since) ?? null;
    if (kind !== 'create')
      return `it has yet to be released by ${holdersOf(facts, graph).join(', ')}`;
    return status.problem ? 'its rollback has not ended' : notReady(facts.state.statusOf(graph));
  }
  if (status.state === 'running' && call)
    return `the call through ${call.gateway} to ${status.replica} has not ended`;
  if (awaitsOperator(facts, operation)) return 'it is so old that an operator must retry it';
  if (isLost(facts, 'replica', status.replica, status.incarnation))
    return `${status.replica} is lost, and no other replica can take over`;
  const { index } = operation;
  const doing = index ? `${index.step} ${index.name}` : `${DOING[kind]} the graph`;
  return `${status.replica} is still ${doing}${error ? ` (${error})` : ''}`;
}

/** Whether a published graph is served at `level`, cannot be while a replica fails, or may yet be. */
export function judgeGraph(
  { state }: Facts,
  name: GraphName & { uid: string },
  level: WaitLevel,
): Verdict {
  const graph = state.graphs.get(name.uid);
  const path = graphPath(name);
  if (!graph || isLeaving(graph)) return { code: 'conflict', detail: `${path} was dropped.` };
  const status = state.statusOf(graph);
  const verdict = judgeWait(level, status);
  if (verdict !== 'impossible') return verdict;
  return {
    code: 'replica-failed',
    detail: `${path} cannot be bound everywhere: ${notReady(status)}.`,
  };
}

/** Why a graph is not served everywhere. */
export function holdUpOfGraph(facts: Facts, graph: Graph): string {
  const [first] = facts.state.operationsOn(graph.uid);
  return (first && holdUpOf(facts, first)) ?? notReady(facts.state.statusOf(graph));
}

const FAILED = {
  create: 'was not created',
  rollback: 'was not rolled back',
  schema: 'has not had its schema changed',
  index: 'has not had its index changed',
  drop: 'was not dropped',
};

/**
 * Whether the caller of an operation can be answered. Its outcome is the answer, but two need not wait for
 * the end: a create at a `level` that is met, and a schema change that is safe once its caller is `pressed`.
 */
export function judge(
  facts: Facts,
  operation: Operation,
  { level = 'all', pressed = false }: { level?: WaitLevel; pressed?: boolean } = {},
): Verdict {
  const { kind, status } = operation;
  const graph = facts.state.graphs.get(operation.graph);
  if (status.state === 'ended') {
    if (!status.problem) return 'met';
    const failed = status.outcome === 'unknown' ? 'may have been changed' : FAILED[kind];
    const detail = `${graphPath(operation)} ${failed}: ${status.problem.detail}`;
    return { code: status.problem.code, detail };
  }
  if (status.state !== 'confirming' || status.problem || !graph) return 'open';
  if (kind === 'create') return judgeGraph(facts, graph, level);
  const safe = kind === 'schema' && pressed && !unspread(facts, graph, operation.since, false);
  return safe ? 'met' : 'open';
}
