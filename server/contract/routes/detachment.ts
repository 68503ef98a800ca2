import { z } from 'zod';
import { message, uid } from '../names.ts';
import { CLUSTER, done, inCluster, ofReplica, REPLICA, timeout } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { clusterView } from '../state/views.ts';

export const detachmentRoutes = {
  detachCluster: {
    method: 'POST',
    path: `${CLUSTER}/detach`,
    summary: 'Stop managing a cluster, and wait until our changes are undone. No graph is deleted',
    description: '409 names what stands in the way. After 504 the detach goes on.',
    role: 'operator',
    repeat: 'always',
    params: inCluster,
    query: z.strictObject({ timeout }),
    body: z
      .strictObject({
        leaveDeadLetters: z
          .boolean()
          .describe('Detach although some documents will stay missing from their indexes.'),
      })
      .partial()
      .optional(),
    response: clusterView,
  },
  attachCluster: {
    method: 'DELETE',
    path: `${CLUSTER}/detach`,
    summary: 'Manage a detached cluster again',
    role: 'operator',
    repeat: 'always',
    params: inCluster,
    response: clusterView,
  },
  forgetCluster: {
    method: 'DELETE',
    path: CLUSTER,
    summary: 'Forget a detached cluster whose agents and gateways have stopped',
    role: 'operator',
    repeat: 'guarded',
    params: inCluster,
    response: done,
  },
  reportUnmarked: {
    method: 'POST',
    path: `${REPLICA}/unmarked`,
    summary:
      'Report that a server of a detaching cluster has undone our changes, or why it has not',
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({ incarnation: uid, detachment: uid, error: message.nullable() }),
    response: done,
  },
} as const satisfies Record<string, Route>;
