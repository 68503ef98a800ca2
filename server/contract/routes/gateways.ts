import { z } from 'zod';
import { memberId, message, serverUrl, uid } from '../names.ts';
import { watchHealth } from '../replica.ts';
import { done, GATEWAY, GRAPH, ofGateway, ofGraph } from '../route.ts';
import type { Route } from '../route.ts';
import { graphConfig } from '../spec.ts';
import { traffic } from '../traffic.ts';
import { graphView } from '../views.ts';
import { timeout } from './graphs.ts';

export const gatewayRoutes = {
  renewGateway: {
    method: 'POST',
    path: `${GATEWAY}/heartbeat`,
    summary: 'Register a gateway, renew its lease and acknowledge the revision that it routes on',
    role: 'agent',
    params: ofGateway,
    body: z.object({
      url: serverUrl,
      watch: watchHealth,
      traffic: traffic.optional(),
    }),
    response: done,
  },
  leaveGateway: {
    method: 'POST',
    path: `${GATEWAY}/leave`,
    summary: 'Say that a gateway has stopped serving',
    role: 'agent',
    params: ofGateway,
    response: done,
  },
  takeTurn: {
    method: 'POST',
    path: `${GRAPH}/turns`,
    summary: "Wait for the turn to create, drop or change a graph with the engine's own call",
    role: 'agent',
    params: ofGraph,
    query: z.strictObject({ timeout }),
    body: z.object({
      gateway: memberId,
      turn: uid.describe(
        'A new id, by which the gateway can end a turn whose grant it never heard.',
      ),
      kind: z.enum(['prepare', 'schema', 'drop']),
      config: graphConfig.optional().describe('For a create: what the spec records.'),
    }),
    response: z.object({
      replica: memberId.describe('Where to send the call.'),
      graph: graphView,
    }),
  },
  endTurn: {
    method: 'PUT',
    path: `${GRAPH}/turns/:turn`,
    summary: 'End a turn, and wait until its effect holds on every replica or is undone',
    role: 'agent',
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
