import { randomUUID } from 'node:crypto';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { Delegation } from '../../engines/protocol.ts';
import type { Context } from '../context.ts';
import { isLeaving } from '../routing/discovery.ts';
import type { Waiter } from '../routing/holds.ts';
import { requireCoordinator } from './loop.ts';

const TIMEOUT = '2m';

/** Returns when an agent has made or dropped the graph for a caller whom the engine has accepted. */
export async function delegate(
  context: Context,
  waiter: Waiter,
  { kind, graph }: Delegation,
): Promise<void> {
  const { api, cluster, mirror, admission, protocol, halt: signal } = context;
  await requireCoordinator(context, waiter);
  // A graph that was made a moment ago is adopted first. To drop one that does not exist is no error.
  const listed = (): boolean => mirror.state.graphNamed(graph) !== undefined;
  const need = { graphs: [graph], provisioner: false, port: 'gremlin' } as const;
  if (kind === 'drop' && (await admission.holdUntil(waiter, need, listed))) return;
  try {
    await api.delegateChange({
      params: { cluster, ...graph },
      query: { timeout: TIMEOUT },
      body: { kind, id: randomUUID() },
      signal,
    });
  } catch (error) {
    if (kind === 'drop' && isProblem(error, 'not-found')) return;
    const other = isProblem(error, 'conflict') && kind === 'create' && error.problem.graph;
    if (other && !isLeaving(other))
      throw new ProblemError('conflict', protocol.complaint(protocol.taken(graph)));
    if (isProblem(error, 'conflict', 'engine-refused', 'observed', 'bad-input')) throw error;
    const why = isProblem(error) && error.problem.status >= 500 ? ` ${error.problem.detail}` : '';
    // It may have begun, so this must not be a status that invites a blind retry.
    throw new ProblemError('timeout', `The ${kind} is not confirmed, and may yet be made.${why}`);
  }
}
