import { z } from 'zod';
import {
  CLUSTER,
  done,
  GATEWAY,
  GRAPH,
  inCluster,
  ofGateway,
  ofGraph,
  pageQuery,
} from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { duration } from '../duration.ts';
import { limits } from '../limits.ts';
import { graphName, memberId, spaceName, text, timestamp } from '../names.ts';
import { consoleResult, question } from '../queries/console.ts';
import { digestId, guards, guardSettings } from '../queries/guards.ts';
import {
  digestView,
  openRequest,
  openRequestView,
  queryWindow,
  requestId,
  slowRequestView,
  stopOrder,
  stopOutcome,
} from '../queries/requests.ts';
import { figures } from '../queries/tally.ts';

const oneGraph = z.strictObject({
  space: spaceName.optional().describe('DEFAULT unless given.'),
  name: graphName.optional().describe('A graph. Without one it is about the whole cluster.'),
});
const last = duration(limits.queriesKeptMs).default('15m').describe('How far back to look.');
export const DIGEST_ORDERS = ['totalMs', 'count', 'errors', 'meanMs', 'bytes'] as const;

const block = {
  path: `${CLUSTER}/guards/blocked/:digest`,
  role: 'operator',
  repeat: 'always',
  params: inCluster.extend({ digest: digestId }),
  query: oneGraph,
  response: guards,
} as const;

export const queryRoutes = {
  listDigests: {
    method: 'GET',
    path: `${CLUSTER}/digests`,
    summary: 'List requests grouped by shape, graph and caller',
    description:
      'The last hour is in steps of a minute or less, and the rest of the day in steps of 15 minutes. p50 and p99 are within 9%. An error is a status of 400 or more, or an answer that was cut, so failed Cypher, which the engine answers with 200, is none.',
    role: 'viewer',
    params: inCluster,
    query: oneGraph.extend({
      last,
      sort: z.enum(DIGEST_ORDERS).default('totalMs'),
      digest: digestId.optional(),
      limit: z.coerce.number<number>().int().min(1).max(200).default(50),
    }),
    response: z.object({ items: z.array(digestView), total: z.int() }),
  },
  getTraffic: {
    method: 'GET',
    path: `${CLUSTER}/traffic`,
    summary: 'Get the requests, errors and latency of the cluster, a graph or a replica over time',
    role: 'viewer',
    params: inCluster,
    query: oneGraph.extend({ replica: memberId.optional(), last }),
    response: z.object({
      from: timestamp,
      to: timestamp,
      stepMs: z.int(),
      points: z
        .array(figures.extend({ at: timestamp }))
        .describe('A step with no request has none.'),
    }),
  },
  listSlowRequests: {
    method: 'GET',
    path: `${CLUSTER}/slow-requests`,
    summary: 'List the requests that took a second or more, newest first',
    role: 'viewer',
    params: inCluster,
    query: pageQuery.extend(oneGraph.shape),
    response: z.object({ items: z.array(slowRequestView), next: z.string().nullable() }),
  },
  listOpenRequests: {
    method: 'GET',
    path: `${CLUSTER}/requests`,
    summary: 'List the requests that are open now, oldest first',
    role: 'viewer',
    params: inCluster,
    query: oneGraph.extend({ replica: memberId.optional() }),
    response: z.object({
      items: z.array(openRequestView),
      unlisted: z
        .int32()
        .describe('Younger ones, of any graph, for which the gateways had no room.'),
      unheard: z.array(memberId).describe('Gateways whose requests are not known.'),
    }),
  },
  stopRequest: {
    method: 'POST',
    path: `${CLUSTER}/requests/:id/stop`,
    summary: 'Stop an open request',
    role: 'operator',
    params: inCluster.extend({ id: requestId }),
    response: z.object({ outcome: stopOutcome, message: z.string() }),
  },
  getGuards: {
    method: 'GET',
    path: `${CLUSTER}/guards`,
    summary: 'Get the guards that are set on the cluster or on a graph',
    role: 'viewer',
    params: inCluster,
    query: oneGraph,
    response: guards,
  },
  listGuardedGraphs: {
    method: 'GET',
    path: `${CLUSTER}/guards/graphs`,
    summary: 'List the graphs that have guards of their own',
    role: 'viewer',
    params: inCluster,
    response: z.object({ items: z.array(z.object({ space: spaceName, name: graphName, guards })) }),
  },
  setGuards: {
    method: 'PATCH',
    path: `${CLUSTER}/guards`,
    summary: "Change a graph's guards, or those that the cluster sets for each graph",
    role: 'operator',
    repeat: 'always',
    params: inCluster,
    query: oneGraph,
    body: guardSettings.partial().describe('Those left out stay as they are.'),
    response: guards,
  },
  blockDigest: { ...block, method: 'PUT', summary: 'Refuse the requests that have a digest' },
  unblockDigest: {
    ...block,
    method: 'DELETE',
    summary: 'Take the requests that have a digest again',
  },
  runQuery: {
    method: 'POST',
    path: `${GRAPH}/console`,
    summary: "Run a query through a gateway, with the caller's own credentials for the engine",
    role: 'operator',
    params: ofGraph,
    body: question.extend({
      credentials: z.strictObject({ username: text(200), password: text(1000) }).optional(),
      everyReplica: z.boolean().default(false).describe('Only for a query that does not write.'),
    }),
    response: z.object({ results: z.array(consoleResult) }),
  },
  reportQueries: {
    method: 'POST',
    path: `${GATEWAY}/queries`,
    summary: "Report a gateway's open and ended requests, and learn which to stop",
    role: 'agent',
    repeat: 'always',
    params: ofGateway,
    body: z.object({
      open: z.array(openRequest).max(limits.openListed),
      unlisted: z.int32(),
      window: queryWindow.optional(),
      stopped: z.array(z.object({ id: requestId, outcome: stopOutcome })),
    }),
    response: done.extend({ stop: z.array(stopOrder) }),
  },
} as const satisfies Record<string, Route>;
