import { graphPath } from '../../contract/names.ts';
import { COORDINATOR } from '../context.ts';
import type { Draft } from '../draft.ts';
import { keepAssigned } from './assignment.ts';
import { skipLostInDetach } from './detachment.ts';
import { gatewaysHaveSeen } from './gateways.ts';
import { resumeMissedDrops } from './missed-drops.ts';
import { finishRelease } from './removal.ts';
import { expireTurn } from './turns.ts';

function settle(draft: Draft, uid: string): void {
  let graph = draft.state.unsettled.get(uid);
  if (!graph) return;
  if (graph.phase === 'releasing') return finishRelease(draft, graph);
  if (
    graph.phase === 'published' &&
    !graph.wasReady &&
    draft.state.statusOf(graph).state === 'READY'
  ) {
    graph = draft.put(
      'graph.ready',
      'graph',
      { ...graph, wasReady: true },
      `${graphPath(graph)} is ready on every replica.`,
    );
  }
  const { work } = graph;
  if (!work) return;
  if (work.turn) return expireTurn(draft, graph, work);
  const stillRouted =
    work.kind === 'drop' && work.attempt === 0 && !gatewaysHaveSeen(draft, work.revision);
  if (!stillRouted) keepAssigned(draft, graph, work);
}

/** Takes every step that the state, the leases and the time allow. */
export function settleAll(draft: Draft): void {
  draft.actor = COORDINATOR;
  skipLostInDetach(draft);
  resumeMissedDrops(draft);
  for (const uid of [...draft.state.unsettled.keys()]) settle(draft, uid);
}

/** Takes the steps that follow from a decision, in its own commit. */
export function settleAfter(draft: Draft): void {
  if (draft.events.some(({ kind }) => kind === 'replica' || kind === 'gateway'))
    return settleAll(draft);
  draft.actor = COORDINATOR;
  for (const uid of new Set(draft.events.map(({ graph }) => graph))) if (uid) settle(draft, uid);
}
