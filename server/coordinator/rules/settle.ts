import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import { COORDINATOR } from '../draft.ts';
import type { Draft } from '../draft.ts';
import { advance } from '../operations/advance.ts';
import { resumeMissedDrops } from '../operations/begin.ts';
import { skipLostInDetach } from './detachment.ts';

function noteIfReady(draft: Draft, graph: Graph | undefined): void {
  if (graph?.phase !== 'published' || graph.wasReady) return;
  const { ready, total, replicas } = draft.state.statusOf(graph);
  if (!ready || ready < total) return;
  const others = replicas.filter(({ state }) => state !== 'READY').map(({ id }) => id);
  const but = others.length ? ` but ${new Intl.ListFormat('en').format(others)}` : '';
  const message = `${graphPath(graph)} is ready on every replica${but}.`;
  draft.put('graph.ready', 'graph', { ...graph, wasReady: true }, message);
}

/** Takes every step that the leases and the time allow. It looks at no graph that is at rest. */
export function settleAll(draft: Draft): void {
  draft.actor = COORDINATOR;
  skipLostInDetach(draft);
  resumeMissedDrops(draft);
  for (const { graph } of [...draft.state.openOperations.values()]) advance(draft, graph);
}

/** Takes the steps that follow from a decision, in its own commit. Only a decision makes a graph ready. */
export function settleAfter(draft: Draft): void {
  draft.actor = COORDINATOR;
  const { events, state } = draft;
  const touched = new Set(events.flatMap(({ graph }) => graph ?? []));
  const ofReplica = events.some(({ kind }) => kind === 'replica');
  for (const uid of ofReplica ? state.graphs.keys() : touched)
    noteIfReady(draft, state.graphs.get(uid));
  for (const uid of touched) advance(draft, uid);
  if (ofReplica || events.some(({ kind }) => kind === 'gateway')) settleAll(draft);
}
