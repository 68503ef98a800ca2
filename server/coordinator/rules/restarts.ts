import { needsRestart } from '../../contract/finding.ts';
import { graphPath } from '../../contract/names.ts';
import type { Graph } from '../../contract/graph.ts';
import type { Replica } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import { provedReady } from '../../contract/state/status.ts';
import type { Draft } from '../draft.ts';
import { requireIncarnation } from './lookup.ts';
import { drainOf, setDraining } from './replicas.ts';

/**
 * Drains a replica for the restart that its agent asks for, and says whether it did. One server restarts at a time,
 * and never one that alone serves a graph. A fault that the others share is not this server's.
 */
export function grantRestart(
  draft: Draft,
  id: string,
  asked: RouteRequest<'askRestart'>['body'],
): boolean {
  const { state } = draft;
  const replica = requireIncarnation(state, id, asked.incarnation);
  const stuck = state.graphs.get(asked.graph ?? '');
  const why = stuck
    ? `It cannot serve ${graphPath(stuck)}.`
    : replica.findings.find(needsRestart)?.summary;
  if (draft.cluster.settings.observe || !why) return false;
  if (replica.draining) return replica.planned === 'restart';

  const others = state.replicaList().filter((other) => other !== replica);
  if (others.some(({ planned }) => planned === 'restart')) return false;
  const serves = (one: Replica, graph: Graph): boolean =>
    one.presence === 'live' &&
    !one.draining &&
    provedReady(graph, state.bindingsOf(graph).get(one.id), one.incarnation);
  const servedElsewhere = (graph: Graph): boolean => others.some((other) => serves(other, graph));
  if (stuck && !asked.certain && !servedElsewhere(stuck)) return false;
  if ([...state.graphs.values()].some((graph) => serves(replica, graph) && !servedElsewhere(graph)))
    return false;

  const message = `${id} was drained, and its agent restarts the server. ${why}`;
  draft.put(
    'replica.drained',
    'replica',
    { ...replica, draining: true, drained: drainOf(draft), planned: 'restart' },
    message,
  );
  return true;
}

export function cancelRestart(draft: Draft, id: string, incarnation: string): void {
  const replica = draft.state.replicas.get(id);
  if (replica?.incarnation === incarnation && replica.planned === 'restart')
    setDraining(draft, id, false);
}
