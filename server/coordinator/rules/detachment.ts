/** How Graphwarden lets go of a cluster. A detached cluster is only observed, whatever its settings are declared to be, and raises no alert. */
import { randomUUID } from 'node:crypto';
import type { Detachment } from '../../contract/cluster.ts';
import { graphPath } from '../../contract/names.ts';
import { isDelete, resultOf } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';
import { requireIncarnation } from './lookup.ts';

const liveIds = (state: ClusterState): string[] =>
  state
    .replicaList()
    .filter(({ presence }) => presence === 'live')
    .map(({ id }) => id);

/** Refuses a cluster that no waiting would let go. */
export function requireDetachable(state: ClusterState): void {
  if (state.replicaList().some(({ capabilities }) => capabilities?.needsCoordinator))
    throw new ProblemError(
      'conflict',
      "This cluster's servers cannot run without a coordinator, so it cannot be detached.",
    );
}

/** What, apart from index work, stands in the way of a detach. */
export function obstaclesIn(state: ClusterState): string[] {
  const busy = [...state.openOperations.values()].filter(
    (operation) => !resultOf(operation) || isDelete(operation),
  );
  return [
    ...[...new Set(busy.map(graphPath))].map(
      (path) => `${path} is being created, changed or dropped.`,
    ),
    ...(liveIds(state).length > 0 ? [] : ['No agent is live to undo our changes. Start one.']),
  ];
}

export function refuseDetach(obstacles: string[]): ProblemError {
  const more = obstacles.length > 5 ? ` And ${obstacles.length - 5} more.` : '';
  return new ProblemError('conflict', `Not detached. ${obstacles.slice(0, 5).join(' ')}${more}`);
}

export function beginDetach(draft: Draft): void {
  const { cluster, state } = draft;
  if (cluster.detachment) return;
  const obstacles = obstaclesIn(state);
  if (obstacles.length > 0) throw refuseDetach(obstacles);
  const marked = liveIds(state);
  const detachment: Detachment = {
    id: randomUUID(),
    since: draft.at,
    marked,
    skipped: [...state.replicas.keys()].filter((id) => !marked.includes(id)),
    error: null,
  };
  const settings = { ...cluster.settings, observe: true };
  const message = `${cluster.name} is being detached, and takes no more changes.`;
  draft.put('cluster.detaching', 'cluster', { ...cluster, settings, detachment }, message);
}

function advance(draft: Draft, detachment: Detachment, progress: string): void {
  const [type, message] = detachment.marked.length
    ? (['cluster.detaching', progress] as const)
    : (['cluster.detached', `${draft.name} is detached.`] as const);
  draft.put(type, 'cluster', { ...draft.cluster, detachment }, message);
}

export function noteUnmarked(
  draft: Draft,
  id: string,
  { incarnation, error, ...report }: RouteRequest<'reportUnmarked'>['body'],
): void {
  requireIncarnation(draft.state, id, incarnation);
  const { detachment } = draft.cluster;
  if (detachment?.id !== report.detachment || detachment.marked[0] !== id) return;
  if (error === null) {
    const marked = detachment.marked.slice(1);
    advance(draft, { ...detachment, marked, error }, `${id} has undone our changes.`);
  } else if (error !== detachment.error)
    advance(draft, { ...detachment, error }, `${id} could not undo our changes: ${error}`);
}

/** A lost replica must not keep an operator from leaving. */
export function skipLostInDetach(draft: Draft): void {
  const detachment = draft.state.cluster?.detachment;
  const [id, ...marked] = detachment?.marked ?? [];
  if (!detachment || id === undefined || liveIds(draft.state).includes(id)) return;
  const skipped = [...detachment.skipped, id];
  advance(draft, { ...detachment, marked, skipped, error: null }, `${id} is lost, and is skipped.`);
}

export function attach(draft: Draft): void {
  const { cluster } = draft;
  if (!cluster.detachment) return;
  const settings = { ...cluster.settings, observe: false };
  const message = `${cluster.name} is managed again.`;
  draft.put('cluster.attached', 'cluster', { ...cluster, settings, detachment: null }, message);
}

/** Keeps each commit small, however many graphs there are. */
const FORGOTTEN_AT_ONCE = 2000;

/** Removes some of the cluster's records, and says whether that was the last of them. */
export function forgetSome(draft: Draft): boolean {
  const { cluster, state } = draft;
  if (cluster.detachment?.marked.length !== 0)
    throw new ProblemError('conflict', `Detach "${cluster.name}" before forgetting it.`);
  const running = [...state.replicas.values(), ...state.gateways.values()].find(
    ({ presence }) => presence === 'live' || presence === 'down',
  );
  if (running)
    throw new ProblemError(
      'conflict',
      `Stop the agents and gateways of "${cluster.name}" first, or they would declare it again. ${running.id} still has one.`,
    );
  // A snapshot lists each record after those that it depends on.
  const records = [...state.snapshot()].reverse();
  for (const { kind, value } of records.slice(0, FORGOTTEN_AT_ONCE))
    draft.remove('cluster.forgotten', kind, value, `A ${kind} of ${cluster.name} is forgotten.`);
  return records.length <= FORGOTTEN_AT_ONCE;
}
