import { z } from 'zod';
import { clusterSettings, engineName, space } from '../cluster.ts';
import { memberId, serverUrl } from '../names.ts';
import { replicaState } from '../replica.ts';
import {
  anyOf,
  CLUSTER,
  done,
  GATEWAY,
  inCluster,
  ofGateway,
  ofReplica,
  pageOf,
  pageQuery,
  REPLICA,
  someKeys,
  windowQuery,
} from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { bindingState } from '../state/status.ts';
import { bindingView, clusterView, gatewayView, replicaView } from '../state/views.ts';

export const clusterRoutes = {
  listClusters: {
    method: 'GET',
    path: '/clusters',
    summary: 'List the clusters',
    role: 'viewer',
    query: pageQuery,
    response: pageOf(clusterView),
  },
  getCluster: {
    method: 'GET',
    path: CLUSTER,
    summary: 'Get a cluster, with its graphs, replicas and alerts counted',
    role: 'viewer',
    params: inCluster,
    response: clusterView,
  },
  declareCluster: {
    method: 'PUT',
    path: CLUSTER,
    summary: 'Declare a cluster, its settings and the replicas that it should have',
    description: 'Settings that are left out stay as they are. Another engine gets 409.',
    role: 'operator',
    repeat: 'always',
    alsoAgent: true,
    params: inCluster,
    body: z.strictObject({
      engine: engineName,
      settings: clusterSettings.partial().default({}).describe('Those left out stay as they are.'),
      replicas: z
        .array(
          z.strictObject({
            id: memberId,
            url: serverUrl,
            gremlinUrl: serverUrl.nullable().default(null),
          }),
        )
        .max(1000)
        .default([]),
    }),
    response: clusterView,
    statuses: [200, 201],
  },
  listSpaces: {
    method: 'GET',
    path: `${CLUSTER}/graphspaces`,
    summary: "List a cluster's graph spaces",
    role: 'viewer',
    params: inCluster,
    query: pageQuery,
    response: pageOf(space.extend({ graphs: z.int() })),
  },
  listReplicas: {
    method: 'GET',
    path: `${CLUSTER}/replicas`,
    summary: "List a cluster's replicas",
    role: 'viewer',
    params: inCluster,
    query: pageQuery.extend({ state: anyOf(replicaState.options).optional() }),
    response: pageOf(replicaView),
  },
  getReplica: {
    method: 'GET',
    path: REPLICA,
    summary: 'Get a replica',
    role: 'viewer',
    params: ofReplica,
    response: replicaView,
  },
  listBindings: {
    method: 'GET',
    path: `${CLUSTER}/bindings`,
    summary: 'List bindings: each published graph on each replica',
    role: 'viewer',
    params: inCluster,
    query: windowQuery.extend({
      only: someKeys.optional().describe('The bindings to list, each as `uid/replica`.'),
      replica: memberId.optional(),
      state: anyOf(bindingState.options).optional(),
    }),
    response: pageOf(bindingView),
  },
  drainReplica: {
    method: 'POST',
    path: `${REPLICA}/drain`,
    summary: 'Stop sending traffic to a replica, and stop waiting for it',
    description:
      'The replica may also be named by its `HOST:PORT`, its host, or the first label of its host.',
    role: 'operator',
    repeat: 'always',
    params: ofReplica,
    response: replicaView,
  },
  undrainReplica: {
    method: 'DELETE',
    path: `${REPLICA}/drain`,
    summary: 'Put a drained replica back in service',
    role: 'operator',
    repeat: 'always',
    params: ofReplica,
    response: replicaView,
  },
  retryReplica: {
    method: 'POST',
    path: `${REPLICA}/retry`,
    summary: "Try a replica's failed and stale bindings again now",
    role: 'operator',
    repeat: 'always',
    params: ofReplica,
    response: replicaView,
  },
  forgetReplica: {
    method: 'DELETE',
    path: REPLICA,
    summary: 'Forget a replica that is lost or has no agent',
    role: 'operator',
    repeat: 'guarded',
    params: ofReplica,
    response: done,
  },
  listGateways: {
    method: 'GET',
    path: `${CLUSTER}/gateways`,
    summary: "List a cluster's gateways",
    role: 'viewer',
    params: inCluster,
    query: pageQuery,
    response: pageOf(gatewayView),
  },
  forgetGateway: {
    method: 'DELETE',
    path: GATEWAY,
    summary: 'Forget a gateway that is lost',
    role: 'operator',
    repeat: 'guarded',
    params: ofGateway,
    response: done,
  },
} as const satisfies Record<string, Route>;
