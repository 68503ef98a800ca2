import { z } from 'zod';
import { memberId, text, uid } from '../names.ts';
import { CLUSTER, done, inCluster, ofReplica, REPLICA, timeout } from '../api/route.ts';
import type { Route } from '../api/route.ts';

export const rolloutRoutes = {
  vacateReplica: {
    method: 'POST',
    path: `${REPLICA}/vacate`,
    summary:
      'Drain a replica until its server has started again, and wait until no gateway uses it. It may be named by its address',
    role: 'operator',
    repeat: 'always',
    alsoAgent: true,
    params: ofReplica,
    query: z.strictObject({ timeout }),
    response: z.object({
      id: memberId,
      returns: z.boolean().describe('False when it was drained before, until that is undone.'),
    }),
  },
  askRestart: {
    method: 'POST',
    path: `${REPLICA}/restart`,
    summary:
      'Ask leave to restart a server that nothing else cures. With leave, it is drained until it has started again',
    role: 'agent',
    params: ofReplica,
    body: z.object({
      incarnation: uid,
      graph: uid
        .optional()
        .describe('One that it cannot serve. Without it, a finding is the reason.'),
      certain: z.boolean().describe('It is known that a restart is the cure.'),
    }),
    response: z.object({ granted: z.boolean() }),
  },
  cancelRestart: {
    method: 'POST',
    path: `${REPLICA}/restart/cancel`,
    summary: 'Put a replica back in service whose server could not be restarted',
    role: 'agent',
    params: ofReplica,
    body: z.object({ incarnation: uid }),
    response: done,
  },
  leaveReplica: {
    method: 'POST',
    path: `${REPLICA}/leave`,
    summary: "Say that a replica's agent was told to stop",
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({ incarnation: uid }),
    response: done,
  },
  reportLookup: {
    method: 'POST',
    path: `${CLUSTER}/lookups`,
    summary:
      'Say which replicas a DNS name stands for, so that drained ones that have left are forgotten',
    role: 'agent',
    repeat: 'always',
    params: inCluster,
    body: z.object({ dnsName: text(253), replicas: z.array(memberId).min(1).max(1000) }),
    response: done,
  },
} as const satisfies Record<string, Route>;
