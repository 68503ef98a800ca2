import type { Graph, Work } from '../../contract/graph.ts';
import { timing } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Draft } from '../draft.ts';
import { abandonDrop, cancelReservation, rollBack } from './removal.ts';
import { endSchemaChange } from './schema.ts';

/** Ends a gateway's turn. Unless its call provably changed nothing, the agent then sees what it did. */
export function endTurn(
  draft: Draft,
  graph: Graph,
  work: Work,
  ending: RouteRequest<'endTurn'>['body'],
): void {
  const { outcome, error = 'The engine did not run the call.' } = ending;
  if (outcome === 'notRun') {
    if (work.kind === 'prepare') return cancelReservation(draft, graph, error);
    return work.kind === 'drop'
      ? abandonDrop(draft, graph, error)
      : endSchemaChange(draft, graph, null, null);
  }
  if (outcome === 'refused' && work.kind === 'prepare') return rollBack(draft, graph, work, error);
  // A delete that got no answer may still arrive, and the name stays reserved until it cannot.
  const notBefore =
    outcome === 'unknown' && work.kind === 'drop' ? draft.after(timing.deleteMs) : null;
  const doubt = outcome === 'unknown' ? "The gateway's call got no answer." : null;
  const message = `The call through the gateway has ended, and ${work.replica} is checking ${graphPath(graph)}.`;
  draft.put(
    'graph.assigned',
    'graph',
    { ...graph, work: { ...work, turn: null, notBefore, error: doubt } },
    message,
  );
}

/** A turn that its gateway can no longer end has an unknown outcome. */
export function expireTurn(draft: Draft, graph: Graph, work: Work): void {
  if (!work.turn) return;
  const present = draft.state.gateways.get(work.turn.gateway)?.presence === 'live';
  if (!present || draft.age(work.turn.expiresAt) > 0)
    endTurn(draft, graph, work, { outcome: 'unknown' });
}
