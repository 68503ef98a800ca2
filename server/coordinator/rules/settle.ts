import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import { COORDINATOR } from '../context.ts';
import type { Draft } from '../draft.ts';
import { keepAssigned } from './assignment.ts';
import { skipLostInDetach } from './detachment.ts';
import { gatewaysHaveSeen } from './gateways.ts';
import { resumeMissedDrops } from './missed-drops.ts';
import { finishRelease } from './removal.ts';
import { expireTurn } from './turns.ts';

function noteIfReady(draft: Draft, graph: Graph | undefined): void {
  if (graph?.phase !== 'published' || graph.wasReady) return;
  if (draft.state.statusOf(graph).state !== 'READY') return;
  const message = `${graphPath(graph)} is ready on every replica.`;
  draft.put('graph.ready', 'graph', { ...graph, wasReady: true }, message);
}

function advance(draft: Draft, uid: string): void {
  const graph = draft.state.unsettled.get(uid);
  if (graph?.phase === 'releasing') return finishRelease(draft, graph);
  const work = graph?.work;
  if (!work) return;
  if (work.turn) return expireTurn(draft, graph, work);
  const stillRouted =
    work.kind === 'drop' && work.attempt === 0 && !gatewaysHaveSeen(draft, work.revision);
  if (!stillRouted) keepAssigned(draft, graph, work);
}

/** Takes every step that the leases and the time allow. It looks at no graph that is at rest. */
export function settleAll(draft: Draft): void {
  draft.actor = COORDINATOR;
  skipLostInDetach(draft);
  resumeMissedDrops(draft);
  for (const uid of [...draft.state.unsettled.keys()]) advance(draft, uid);
}

/** Takes the steps that follow from a decision, in its own commit. Only a decision makes a graph ready. */
export function settleAfter(draft: Draft): void {
  draft.actor = COORDINATOR;
  const { events, state } = draft;
  const touched = new Set(events.flatMap(({ graph }) => graph ?? []));
  const ofReplica = events.some(({ kind }) => kind === 'replica');
  for (const uid of ofReplica ? state.graphs.keys() : touched)
    noteIfReady(draft, state.graphs.get(uid));
  if (ofReplica || events.some(({ kind }) => kind === 'gateway')) return settleAll(draft);
  for (const uid of touched) advance(draft, uid);
}
