import { z } from 'zod';
import {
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
import { graphSchema } from './schema.ts';
import { graphSpec } from './spec.ts';

export const generation = z.int32().positive();
export const fingerprint = text(128);

/**
 * A step that one agent does for the whole cluster. A gateway may hold its `turn` first, to make the
 * engine's own call with its caller's credentials; the agent then only observes what came of it.
 */
export const work = z.object({
  id: uid,
  kind: z.enum(['prepare', 'rollback', 'schema', 'drop']),
  attempt: z.int().describe('The fence: only the latest attempt can commit.'),
  replica: memberId.nullable(),
  incarnation: uid.nullable(),
  assignedAt: timestamp.nullable(),
  startedAt: timestamp.nullable().describe('When this attempt was allowed to write to the engine.'),
  native: z.boolean().describe('A gateway makes the call, and the agent never repeats it.'),
  turn: z.object({ gateway: memberId, expiresAt: timestamp }).nullable(),
  owned: z.boolean().describe('The storage was proven absent before this create began.'),
  schema: graphSchema.nullable().describe('What a schema change applies.'),
  notBefore: timestamp.nullable().describe('Until then an earlier delete may still arrive.'),
  revision: revision.describe('The event that began it, which gateways must see before a drop.'),
  since: timestamp,
  error: message.nullable(),
});
export type Work = z.infer<typeof work>;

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
  work: work.nullable(),
  unreleased: z.array(memberId).describe('While releasing, the replicas that have yet to let go.'),
  error: message.nullable().describe('Why preparing failed.'),
  nameDroppedAt: timestamp.nullable().describe('When an earlier graph of this name was dropped.'),
  retriedAt: timestamp.nullable().describe('When an operator last asked for a retry.'),
  createdAt: timestamp,
  publishedAt: timestamp.nullable(),
});
export type Graph = z.infer<typeof graph>;

/** What an agent says of one graph on its replica. */
export const bindingReport = z.object({
  graph: uid,
  state: z.enum(['LOADING', 'READY', 'STALE', 'FAILED']),
  generation,
  fingerprint: fingerprint.nullable(),
  schema: graphSchema.nullable().describe("Given only where it differs from the graph's."),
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
