import type { Graph, Work } from '../../contract/graph.ts';
import { timing } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import { ProblemError } from '../../contract/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Draft } from '../draft.ts';
import { DOING, isDelete } from './assignment.ts';
import { adoptGraph, publishGraph } from './creation.ts';
import { requireIncarnation, requireManaged } from './lookup.ts';
import { abandonDrop, beginRelease, cancelReservation, rollBack } from './removal.ts';
import { endSchemaChange } from './schema.ts';

/**
 * Whether a delete is so old that the name may have been used again since, as in a restored database.
 * A stock engine deletes by name, so an operator must confirm it.
 */
export function awaitsOperator(draft: Draft, work: Work): boolean {
  const fenced = draft.state.replicaList().some(({ capabilities }) => capabilities?.fencedDeletes);
  return isDelete(work) && !fenced && draft.age(work.since) > timing.deleteExpiryMs;
}

function start(draft: Draft, graph: Graph, work: Work): void {
  requireManaged(draft);
  if (awaitsOperator(draft, work)) {
    throw new ProblemError(
      'conflict',
      `The delete of ${graphPath(graph)} is old, and waits for an operator to retry it.`,
    );
  }
  if (work.notBefore !== null && draft.age(work.notBefore) < 0) {
    throw new ProblemError('conflict', `An earlier call may arrive until ${work.notBefore}.`);
  }
  const started = { ...work, startedAt: draft.at, owned: work.owned || work.kind === 'prepare' };
  const message = `${work.replica} has begun ${DOING[work.kind]} ${graphPath(graph)}.`;
  draft.put('graph.started', 'graph', { ...graph, work: started }, message);
}

function delay(draft: Draft, graph: Graph, work: Work, error: string): void {
  if (work.error === error) return;
  const message = `${work.replica} has trouble ${DOING[work.kind]} ${graphPath(graph)}, and will try again: ${error}`;
  draft.put('graph.delayed', 'graph', { ...graph, work: { ...work, error } }, message);
}

/** Takes one step that an agent reports, if its attempt is still the current one. */
export function reportWork(
  draft: Draft,
  replica: string,
  asked: RouteRequest<'reportWork'>['body'],
): void {
  const { incarnation, report } = asked;
  requireIncarnation(draft.state, replica, incarnation);
  const graph = draft.state.graphs.get(asked.graph);
  const work = graph?.work;
  if (
    !graph ||
    work?.id !== asked.work ||
    work.attempt !== asked.attempt ||
    work.incarnation !== incarnation
  ) {
    throw new ProblemError('fenced', 'This attempt has ended, or another has replaced it.');
  }

  if (report.step === 'start') return start(draft, graph, work);
  if (report.step === 'delayed') return delay(draft, graph, work, report.error);
  if (report.step === 'taken') {
    if (work.kind !== 'prepare' || work.owned)
      throw new ProblemError('conflict', 'This work owns its storage.');
    cancelReservation(
      draft,
      graph,
      'The engine already has a graph of this name. It was adopted as it is.',
    );
    return adoptGraph(draft, graph);
  }

  const error = report.step === 'refused' ? report.error : null;
  if (work.kind === 'schema') {
    return endSchemaChange(
      draft,
      graph,
      report.proof && { proof: report.proof, reporter: { replica, incarnation } },
      error,
    );
  }
  if (work.kind === 'prepare') {
    return error === null
      ? publishGraph(draft, graph, report.proof)
      : rollBack(draft, graph, work, error);
  }
  if (error === null) return beginRelease(draft, graph);
  // What was never published has nothing to go back to, so its delete is tried again.
  return graph.publishedAt ? abandonDrop(draft, graph, error) : delay(draft, graph, work, error);
}
