import { z } from 'zod';
import { closingOutcome, deadInstance, instanceId, instanceIds } from './contract.ts';
import { uid } from '../../../contract/names.ts';
import {
  CLUSTER,
  done,
  inCluster,
  ofReplica,
  pageOf,
  pageQuery,
  REPLICA,
  timeout,
} from '../../../contract/api/route.ts';
import type { Route } from '../../../contract/api/route.ts';

export const instanceRoutes = {
  listDeadInstances: {
    method: 'GET',
    path: `${CLUSTER}/dead-instances`,
    summary: "List the engine's open instances that no running server claims",
    role: 'viewer',
    params: inCluster,
    query: pageQuery,
    response: pageOf(deadInstance),
  },
  closeInstances: {
    method: 'POST',
    path: `${CLUSTER}/dead-instances/close`,
    summary: 'Close instances, or none of them if a running server claims one',
    description: 'It answers 422, and closes none, if one may be alive.',
    role: 'operator',
    repeat: 'guarded',
    params: inCluster,
    query: z.strictObject({ timeout }),
    body: z.strictObject({ instances: instanceIds }),
    response: z.object({
      closed: z.array(instanceId).describe('Without those that were no longer open.'),
    }),
  },
  reportClosing: {
    method: 'POST',
    path: `${REPLICA}/closing`,
    summary: 'Report what came of a request to close instances',
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({ incarnation: uid, closing: uid, outcome: closingOutcome }),
    response: done,
  },
} as const satisfies Record<string, Route>;
