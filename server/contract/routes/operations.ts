import { z } from 'zod';
import { graphName, spaceName, text, uid } from '../names.ts';
import { operationKind, operationState } from '../operation.ts';
import { anyOf, CLUSTER, GRAPH, inCluster, ofGraph, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { operationView } from '../state/views.ts';

export const operationRoutes = {
  listOperations: {
    method: 'GET',
    path: `${CLUSTER}/operations`,
    summary:
      'List creates, schema changes, index builds and drops: open ones first, then the newest',
    role: 'viewer',
    params: inCluster,
    query: pageQuery.extend({
      space: spaceName.optional(),
      name: graphName.optional().describe('A graph name.'),
      kind: anyOf(operationKind.options).optional(),
      state: anyOf(operationState.options).optional(),
    }),
    response: pageOf(operationView),
  },
  getOperation: {
    method: 'GET',
    path: `${CLUSTER}/operations/:id`,
    summary: 'Get an operation',
    role: 'viewer',
    params: inCluster.extend({ id: uid }),
    response: operationView,
  },
  cancelOperation: {
    method: 'POST',
    path: `${CLUSTER}/operations/:id/cancel`,
    summary: 'Cancel an index build, or a schema change that has not begun',
    role: 'operator',
    repeat: 'guarded',
    params: inCluster.extend({ id: uid }),
    response: operationView,
    statuses: [202],
  },
  changeIndex: {
    method: 'POST',
    path: `${GRAPH}/index-operations`,
    summary: 'Build an index that the graph has again, or drop it',
    role: 'operator',
    params: ofGraph,
    body: z.strictObject({ index: text(1000), goal: z.enum(['build', 'drop']) }),
    response: operationView,
    statuses: [202],
  },
  finishIndexes: {
    method: 'POST',
    path: `${GRAPH}/finish-indexes`,
    summary: "Build a graph's unfinished indexes, and roll back the transactions that hold them up",
    role: 'operator',
    repeat: 'always',
    params: ofGraph,
    response: z.object({ operations: z.array(operationView) }),
    statuses: [202],
  },
} as const satisfies Record<string, Route>;
