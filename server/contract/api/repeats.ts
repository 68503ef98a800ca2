import type { Route } from './route.ts';
import { routes } from '../routes.ts';
import type { RouteName } from '../routes.ts';

/**
 * - `always`: a second call has the effect and the answer of the first.
 * - `guarded`: a second call does no harm, but may be refused because of the first.
 */
export type Repeat = 'always' | 'guarded';

/** A drop is not here: it goes by name, and the name may have been taken again in between. */
const WRITES: Partial<Record<RouteName, Repeat>> = {
  createGraph: 'always',
  retryGraph: 'always',
  planGraphs: 'always',
  finishIndexes: 'always',
  cancelOperation: 'guarded',
  reportSize: 'always',
  declareCluster: 'always',
  drainReplica: 'always',
  undrainReplica: 'always',
  vacateReplica: 'always',
  retryReplica: 'always',
  forgetReplica: 'guarded',
  forgetGateway: 'guarded',
  acknowledgeAlert: 'always',
  silenceAlert: 'always',
  unmuteAlert: 'always',
  pauseIndex: 'always',
  resumeIndex: 'always',
  retryIndex: 'always',
  setIndexMode: 'always',
  protectIndex: 'always',
  detachCluster: 'always',
  attachCluster: 'always',
  forgetCluster: 'guarded',
  reportUnmarked: 'always',
  joinReplica: 'always',
  renewReplica: 'always',
  leaveReplica: 'always',
  reportBindings: 'always',
  reportWork: 'always',
  reportClosing: 'always',
  closeInstances: 'guarded',
  reportLookup: 'always',
  adoptGraphs: 'always',
  setGuards: 'always',
  blockDigest: 'always',
  unblockDigest: 'always',
  reportQueries: 'always',
  renewGateway: 'always',
  leaveGateway: 'always',
  takeTurn: 'always',
  renewOperation: 'always',
  endTurn: 'always',
};

/** Whether a call whose outcome is unknown may be made again. Undefined when it may not. */
export function repeatOf(
  name: RouteName,
  headers: Record<string, unknown> = {},
): Repeat | undefined {
  // Without a generation, a second schema change could undo one that came in between.
  if (name === 'changeSchema')
    return /\d/.test(String(headers['if-match'])) ? 'guarded' : undefined;
  return routes[name].method === 'GET' ? 'always' : WRITES[name];
}

/** Whether a route takes a `timeout`, for which it may wait. */
export function waits({ query }: Route): boolean {
  return query !== undefined && 'timeout' in query.shape;
}
