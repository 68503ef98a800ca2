import { z } from 'zod';
import { memberId, message, revision, serverUrl, uid } from '../names.ts';
import { watchHealth } from '../replica.ts';
import {
  CLUSTER,
  done,
  GATEWAY,
  GRAPH,
  inCluster,
  ofGateway,
  ofGraph,
  timeout,
} from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { graphConfig } from '../schema/spec.ts';
import { traffic } from '../traffic.ts';
import { graphView } from '../state/views.ts';

export const gatewayRoutes = {
  renewGateway: {
    method: 'POST',
    path: `${GATEWAY}/heartbeat`,
    summary: 'Register a gateway, renew its lease and acknowledge the revision that it routes on',
    role: 'agent',
    repeat: 'always',
    params: ofGateway,
    body: z.object({
      url: serverUrl,
      watch: watchHealth,
      traffic: traffic.optional(),
    }),
    response: z.object({
      leaseMs: z.int(),
      revision: revision.describe('The lease counts once the gateway routes by this revision.'),
    }),
  },
  leaveGateway: {
    method: 'POST',
    path: `${GATEWAY}/leave`,
    summary: 'Say that a gateway has stopped serving',
    role: 'agent',
    repeat: 'always',
    params: ofGateway,
    response: done,
  },
  takeTurn: {
    method: 'POST',
    path: `${GRAPH}/turns`,
    summary:
      "Begin an operation that a caller runs with the engine's own call, and wait until it may",
    role: 'agent',
    repeat: 'always',
    params: ofGraph,
    query: z.strictObject({ timeout }),
    body: z.object({
      gateway: memberId,
      turn: uid.describe(
        "The operation's id, which is new. The gateway can end by it one whose grant it never heard.",
      ),
      kind: z.enum(['prepare', 'schema', 'drop']),
      config: graphConfig.optional().describe('For a create: what the spec records.'),
      shared: uid.optional().describe('Equal for the drops that one call runs together.'),
    }),
    response: z.object({
      replica: memberId.describe('Where to send the call.'),
      graph: graphView,
    }),
  },
  delegateChange: {
    method: 'POST',
    path: `${GRAPH}/delegations`,
    summary:
      "Have an agent create or drop a graph in place of a caller's own call, and wait for the outcome",
    role: 'agent',
    repeat: 'always',
    params: ofGraph,
    query: z.strictObject({ timeout }),
    body: z.object({
      kind: z.enum(['create', 'drop']),
      id: uid.describe("The operation's id, which is new unless the call is repeated."),
    }),
    response: done,
  },
  renewOperation: {
    method: 'POST',
    path: `${CLUSTER}/operations/:id/heartbeat`,
    summary: 'Renew the lease of an operation whose call is running',
    role: 'agent',
    repeat: 'always',
    params: inCluster.extend({ id: uid }),
    response: done,
  },
  endTurn: {
    method: 'PUT',
    path: `${GRAPH}/turns/:turn`,
    summary: "Say how an operation's call ended, and wait for the operation's outcome",
    role: 'agent',
    repeat: 'always',
    params: ofGraph.extend({ turn: uid }),
    query: z.strictObject({ timeout }),
    body: z.object({
      outcome: z
        .enum(['applied', 'notRun', 'refused', 'unknown'])
        .describe(
          '`notRun`: it provably changed nothing (not sent, not authorised, name taken). `refused`: any other error, which may have left something.',
        ),
      error: message.optional(),
    }),
    response: z.object({ graph: graphView.nullable().describe('Null when the graph is gone.') }),
  },
} as const satisfies Record<string, Route>;
