/** The rules that a route's role cannot express. */
import { rolesFor } from '../../contract/api/access.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteName, RouteRequest } from '../../contract/routes.ts';
import type { WatchQuery } from '../../contract/api/watch.ts';
import { requireRole } from './gate.ts';
import type { Caller } from './gate.ts';

/** An agent declares its cluster so that it can join. What the cluster does is an operator's choice. */
export function authorizeBody({ grant }: Caller, name: RouteName, body: unknown): void {
  if (grant?.role !== 'agent' || name !== 'declareCluster') return;
  if (Object.keys((body as RouteRequest<typeof name>['body']).settings).length)
    throw new ProblemError('forbidden', "An agent's token cannot change a cluster's settings.");
}

export function authorizeWatch(caller: Caller, query: WatchQuery): void {
  const { cluster, replica, kinds, indexes } = query;
  // Closing a socket that names a replica cuts that replica's lease short.
  if (replica !== undefined) requireRole(caller, ['agent'], cluster);
  const forPeople = indexes || !kinds || kinds.includes('alert');
  requireRole(
    caller,
    rolesFor({ role: 'viewer', alsoAgent: forPeople ? undefined : true }),
    cluster,
  );
}
