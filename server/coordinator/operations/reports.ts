import type { Graph } from '../../contract/graph.ts';
import { isLeaving } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import { isDelete, runnerOf } from '../../contract/operation.ts';
import type { Operation } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { AgentStep } from '../../contract/routes/agents.ts';
import type { Draft } from '../draft.ts';
import { adoptGraph } from '../rules/adoption.ts';
import { requireIncarnation, requireManaged } from '../rules/lookup.ts';
import { awaitsOperator, quietMsOf } from './assign.ts';
import { inputOfWork } from './indexes.ts';
import { move } from './move.ts';
import { REFUSALS } from './transition.ts';
import type { Input } from './transition.ts';

function refused(code: 'engine-refused' | 'conflict', detail: string): Input {
  return { type: 'finish', result: { outcome: 'refused', problem: { code, detail } } };
}

function inputOf(draft: Draft, operation: Operation, graph: Graph, report: AgentStep): Input {
  const ofIndex = operation.index && inputOfWork(operation.index, report, isLeaving(graph));
  if (ofIndex) return ofIndex;
  switch (report.step) {
    case 'progress':
      throw new ProblemError('conflict', REFUSALS.oneStep);
    case 'start':
      requireManaged(draft);
      if (!awaitsOperator(draft, operation)) return { type: 'start' };
      throw new ProblemError(
        'conflict',
        `The delete of ${graphPath(graph)} is old, and waits for an operator to retry it.`,
      );
    case 'delayed':
      return { type: 'delay', error: report.error };
    case 'taken':
      if (operation.kind !== 'create' || operation.begun)
        throw new ProblemError('conflict', 'This operation owns its storage.');
      return refused(
        'conflict',
        'The engine already has a graph of this name. It was adopted as it is.',
      );
    case 'refused':
      // What was never published has nothing to go back to, so its delete is tried again.
      return isDelete(operation) && !graph.publishedAt
        ? { type: 'delay', error: report.error }
        : refused('engine-refused', report.error);
    case 'done':
      return { type: 'finish', result: { outcome: 'done', problem: null } };
  }
}

/** Takes one step that an agent reports, if its attempt is still the current one. */
export function reportStep(
  draft: Draft,
  replica: string,
  asked: RouteRequest<'reportWork'>['body'],
): void {
  const { incarnation, attempt, report } = asked;
  requireIncarnation(draft.state, replica, incarnation);
  const operation = draft.state.operations.get(asked.work);
  const graph = draft.state.graphs.get(asked.graph);
  const current =
    operation?.attempt === attempt && runnerOf(operation)?.incarnation === incarnation;
  if (!current || graph?.uid !== operation.graph)
    throw new ProblemError('fenced', REFUSALS.noAttempt);

  const input = inputOf(draft, operation, graph, report);
  if (input.type === 'delay' && input.error === operation.error) return;
  const proof = 'proof' in report ? report.proof : null;
  const observed = proof ? { proof, runner: { replica, incarnation } } : undefined;
  const refusal = move(draft, operation, input, { observed });
  if (refusal) throw new ProblemError('conflict', REFUSALS[refusal]);
  if (report.step === 'taken') adoptGraph(draft, graph);
}

function requireCall(draft: Draft, id: string): Operation {
  const operation = draft.state.operations.get(id);
  if (operation?.call) return operation;
  throw new ProblemError('not-found', `No gateway has had an operation ${id}.`);
}

export function renewCall(draft: Draft, id: string): void {
  const refusal = move(draft, requireCall(draft, id), { type: 'renew' });
  if (refusal) throw new ProblemError('fenced', REFUSALS[refusal]);
}

/** A report that is repeated, or too late, changes nothing: its gateway waits for the outcome all the same. */
export function reportCall(
  draft: Draft,
  id: string,
  { outcome: result, error }: RouteRequest<'endTurn'>['body'],
): Operation {
  const operation = requireCall(draft, id);
  move(draft, operation, { type: 'report', result, error, quietMs: quietMsOf(draft, operation) });
  return operation;
}
