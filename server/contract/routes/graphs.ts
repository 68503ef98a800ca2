import { z } from 'zod';
import { memberId, newGraphName, spaceName, text } from '../names.ts';
import {
  anyOf,
  CLUSTER,
  GRAPH,
  inCluster,
  inSpace,
  ofGraph,
  pageOf,
  pageQuery,
  someKeys,
  timeout,
  windowQuery,
} from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { graphSchema, schemaPatch } from '../schema/schema.ts';
import { graphSpec } from '../schema/spec.ts';
import { graphState } from '../state/status.ts';
import { templateName } from '../schema/templates.ts';
import { graphRow, graphSummary, graphView } from '../state/views.ts';
import { waitLevel } from '../state/wait.ts';

const counted = {
  states: z
    .record(graphState, z.int())
    .describe('Those that match but for `state`, counted by it.'),
};

const graphFilter = windowQuery.extend({
  state: anyOf(graphState.options).optional(),
  search: text(100).optional().describe('Part of `space/name`.'),
  only: someKeys.optional().describe('The uids of the graphs to list.'),
  sort: z
    .enum(['name', 'trouble', 'match'])
    .default('name')
    .describe('`trouble` puts the worst state first, and `match` the names closest to `search`.'),
});

export const graphRoutes = {
  listGraphs: {
    method: 'GET',
    path: `${CLUSTER}/graphs`,
    summary: "List a cluster's graphs",
    role: 'viewer',
    params: inCluster,
    query: graphFilter.extend({ space: spaceName.optional() }),
    response: pageOf(graphRow).extend(counted),
  },
  listGraphSummaries: {
    method: 'GET',
    path: `${CLUSTER}/graph-summaries`,
    summary: "List a cluster's graphs in brief, with one word for each binding",
    role: 'viewer',
    params: inCluster,
    query: graphFilter.extend({ space: spaceName.optional() }),
    response: pageOf(graphSummary).extend(counted),
  },
  listSpaceGraphs: {
    method: 'GET',
    path: `${CLUSTER}/graphspaces/:space/graphs`,
    summary: "List a graph space's graphs",
    role: 'viewer',
    params: inSpace,
    query: graphFilter,
    response: pageOf(graphRow).extend(counted),
  },
  createGraph: {
    method: 'PUT',
    path: GRAPH,
    summary: 'Create a graph, and wait until replicas serve it',
    description:
      '`wait` counts the replicas that are live and not draining, and `leftOut` lists the others. 200 means that the same spec existed, and 202 that `wait` was `none`. After 422 nothing is left. After 502 or 504 the graph stays, and goes on converging. A secret in `config` is stored only until the graph is prepared, and is shown as `[hidden]`.',
    role: 'operator',
    repeat: 'always',
    params: inSpace.extend({ name: newGraphName }),
    query: z.strictObject({ wait: waitLevel.default('all'), timeout }),
    headers: z.object({
      'idempotency-key': z
        .uuid()
        .optional()
        .describe(
          "The id for the create's operation. An equal graph is then refused too, unless a call with this key made it.",
        ),
    }),
    body: graphSpec.optional(),
    holdsSchemas: true,
    response: graphView,
    statuses: [200, 201, 202],
  },
  getGraph: {
    method: 'GET',
    path: GRAPH,
    summary: 'Get a graph, or wait until replicas serve it',
    role: 'viewer',
    alsoAgent: true,
    params: ofGraph,
    query: z.strictObject({ wait: waitLevel.default('none'), timeout }),
    response: graphView,
  },
  dropGraph: {
    method: 'DELETE',
    path: GRAPH,
    summary: 'Drop a graph with its data, and wait until the name is free',
    description:
      'It waits for a change that is writing, and until every live gateway has stopped routing the graph. If the engine refuses, the graph goes back into service.',
    role: 'operator',
    params: ofGraph,
    query: z.strictObject({ wait: z.enum(['none', 'all']).default('all'), timeout }),
    response: graphView,
    statuses: [200, 202],
  },
  retryGraph: {
    method: 'POST',
    path: `${GRAPH}/retry`,
    summary: 'Try failed and stale bindings again now, or let a delete that waits go on',
    role: 'operator',
    repeat: 'always',
    params: ofGraph,
    response: graphView,
  },
  getSchema: {
    method: 'GET',
    path: `${GRAPH}/schema`,
    summary: "Get a graph's schema. The ETag is its generation",
    role: 'viewer',
    params: ofGraph,
    response: z.object({
      generation: graphView.shape.generation,
      schema: graphSchema.nullable(),
      replicas: z.array(z.object({ id: memberId, generation: z.int().nullable() })),
    }),
  },
  changeSchema: {
    method: 'PATCH',
    path: `${GRAPH}/schema`,
    summary: "Add to a graph's schema, and wait until no replica serves the old one",
    description:
      'It adds elements and optional properties, and `null` drops a built-in search index. It answers once new indexes are built; after 504 they go on. With `If-Match` it answers 412 unless the generation is that one, and is safe to repeat.',
    role: 'operator',
    params: ofGraph,
    query: z.strictObject({ timeout }),
    headers: z.object({
      'if-match': z
        .string()
        .regex(/^(\*|\d{1,9}|"\d{1,9}")$/, 'must be the generation that the change is based on')
        .optional(),
    }),
    body: z.strictObject({ schema: schemaPatch }),
    holdsSchemas: true,
    response: graphView,
  },
  listTemplates: {
    method: 'GET',
    path: '/templates',
    summary: 'List the schema templates',
    role: 'viewer',
    query: pageQuery,
    response: pageOf(
      z.object({ name: templateName, description: z.string(), schema: graphSchema }),
    ),
  },
} as const satisfies Record<string, Route>;
