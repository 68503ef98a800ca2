import { graphName, spaceName, uid } from '../names.ts';
import { operationKind, operationState } from '../operation.ts';
import { anyOf, CLUSTER, inCluster, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { operationView } from '../state/views.ts';

export const operationRoutes = {
  listOperations: {
    method: 'GET',
    path: `${CLUSTER}/operations`,
    summary: 'List creates, schema changes and drops: open ones first, then the newest',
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
} as const satisfies Record<string, Route>;
