import { z } from 'zod';
import { CLUSTER, GRAPH, inCluster, ofGraph, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { generation } from '../graph.ts';
import { limits } from '../limits.ts';
import { actor, graphName, memberId, spaceName, timestamp } from '../names.ts';
import { declaredGraph } from '../schema/graph-file.ts';
import { planStep } from '../schema/plan.ts';
import { graphSchema } from '../schema/schema.ts';
import { operationView } from '../state/views.ts';

const asked = z.strictObject({
  graphs: z
    .array(
      declaredGraph.extend({
        basedOn: z
          .int()
          .optional()
          .describe('It is refused unless the graph is at this generation.'),
      }),
    )
    .max(limits.graphsPerApply),
  prune: z
    .boolean()
    .default(false)
    .describe('Remove the elements that a graph has and its schema here lacks.'),
});

const graphPlan = z
  .object({
    space: spaceName,
    name: graphName,
    generation: generation.nullable().describe('Null for a graph that is to be created.'),
    steps: z.array(planStep).describe('Removals first. They are made only with `prune`.'),
  })
  .meta({ id: 'Plan' });
export type GraphPlan = z.infer<typeof graphPlan>;

const generationRow = z.object({
  generation,
  at: timestamp,
  actor: actor.nullable().describe('Null where it was found on the engine.'),
  replica: memberId.nullable(),
});
export type GenerationRow = z.infer<typeof generationRow>;

export const schemaRoutes = {
  exportGraphs: {
    method: 'GET',
    path: `${CLUSTER}/export`,
    summary: 'List graphs with their schemas, in the form that plan and apply take',
    role: 'viewer',
    params: inCluster,
    query: pageQuery.extend({ space: spaceName.optional(), name: graphName.optional() }),
    response: pageOf(declaredGraph.extend({ schema: graphSchema })),
  },
  planGraphs: {
    method: 'POST',
    path: `${CLUSTER}/plan`,
    summary: 'Show what an apply would change, and what each step costs',
    description: 'It answers 400 for what the engine cannot do.',
    role: 'viewer',
    repeat: 'always',
    params: inCluster,
    body: asked,
    holdsSchemas: true,
    onlyReads: true,
    response: z.object({ graphs: z.array(graphPlan) }),
  },
  applyGraphs: {
    method: 'POST',
    path: `${CLUSTER}/apply`,
    summary:
      'Begin the operations that make graphs as they are declared, or none if one is refused',
    description: "It answers at once. A graph's `basedOn` is the generation that it must be at.",
    role: 'operator',
    params: inCluster,
    body: asked,
    holdsSchemas: true,
    response: z.object({ graphs: z.array(graphPlan), operations: z.array(operationView) }),
    statuses: [202],
  },
  listGenerations: {
    method: 'GET',
    path: `${GRAPH}/generations`,
    summary: "List the generations of a graph's schema, the newest first",
    role: 'viewer',
    params: ofGraph,
    query: pageQuery,
    response: pageOf(generationRow).omit({ total: true }),
  },
  getGeneration: {
    method: 'GET',
    path: `${GRAPH}/generations/:generation`,
    summary: "Get a graph's schema as it was at one generation",
    role: 'viewer',
    params: ofGraph.extend({ generation: z.coerce.number<number>().pipe(generation) }),
    response: generationRow.extend({ schema: graphSchema }),
  },
} as const satisfies Record<string, Route>;
