import { z } from 'zod';
import {
  actor,
  clusterName,
  graphName,
  memberId,
  message,
  revision,
  spaceName,
  text,
  timestamp,
  uid,
} from './names.ts';
import { guards } from './queries/guards.ts';
import { graphSchema } from './schema/schema.ts';
import { graphSpec } from './schema/spec.ts';

export const generation = z.int32().positive();
export const fingerprint = text(128);

const estimate = z.int().nonnegative().nullable();
/** About how many elements a build must read, for an index of vertices and for one of edges. */
export const graphSize = z.object({ vertices: estimate, edges: estimate });
export type GraphSize = z.infer<typeof graphSize>;

export const graph = z.object({
  uid,
  cluster: clusterName,
  space: spaceName,
  name: graphName,
  origin: z.enum(['created', 'adopted']),
  phase: z
    .enum(['preparing', 'published', 'deleting', 'releasing'])
    .describe('`deleting` and `releasing` end a drop, or a rollback when it was never published.'),
  spec: graphSpec,
  generation,
  fingerprint: fingerprint.nullable(),
  schema: graphSchema.nullable(),
  wasReady: z.boolean(),
  generationRevision: revision.default(0).describe('The event that raised it to this generation.'),
  changedBy: actor
    .nullable()
    .default(null)
    .describe('Who asked for this generation. Null where it was found on the engine.'),
  size: z
    .object({ askedAt: timestamp, found: graphSize.nullable() })
    .nullable()
    .default(null)
    .describe('A plan asks for it, and an agent answers.'),
  guards: guards.nullable().default(null),
  searchAskedFor: z
    .array(z.string())
    .default([])
    .describe('The search indexes that a change through the API has added, or added to.'),
  unreleased: z.array(memberId).describe('While releasing, the replicas that have yet to let go.'),
  error: message.nullable().describe('Why preparing failed.'),
  nameDroppedAt: timestamp.nullable().describe('When an earlier graph of this name was dropped.'),
  retriedAt: timestamp.nullable().describe('When an operator last asked for a retry.'),
  createdAt: timestamp,
  publishedAt: timestamp.nullable(),
});
export type Graph = z.infer<typeof graph>;

/** Whether it is being dropped or rolled back. */
export function isLeaving({ phase }: Graph): boolean {
  return phase === 'deleting' || phase === 'releasing';
}

/** What an agent says of one graph on its replica. */
export const bindingReport = z.object({
  graph: uid,
  state: z.enum(['LOADING', 'READY', 'STALE', 'FAILED']),
  generation,
  fingerprint: fingerprint.nullable(),
  schema: graphSchema.nullable().describe("Given only where it differs from the graph's."),
  pinned: z
    .boolean()
    .nullable()
    .default(null)
    .describe(
      "The graph's requests must keep to one replica, as this one caches its data or draws another's ids.",
    ),
  error: message.nullable(),
  attempts: z.int32().nonnegative(),
  nextTryAt: timestamp.nullable(),
});

export const binding = bindingReport.extend({
  cluster: clusterName,
  replica: memberId,
  incarnation: uid,
  since: timestamp,
});
export type Binding = z.infer<typeof binding>;
