import { z } from 'zod';
import { actor } from './alert.ts';
import { clusterName, graphName, memberId, message, spaceName, timestamp, uid } from './names.ts';
import { graphSchema, schemaPatch } from './schema/schema.ts';

export const operationKind = z.enum(['create', 'rollback', 'schema', 'drop']);
export type OperationKind = z.infer<typeof operationKind>;

const expiresAt = timestamp
  .nullable()
  .describe('When it is given up, unless it has begun or its gateway renews its lease.');

/** The agent that has the current attempt. */
const runner = z.object({ replica: memberId, incarnation: uid });
export type Runner = z.infer<typeof runner>;

const result = z.object({
  outcome: z.enum(['done', 'refused', 'rolledBack', 'cancelled', 'unknown']),
  problem: z
    .object({
      code: z.enum([
        'bad-input',
        'conflict',
        'observed',
        'generation-changed',
        'engine-refused',
        'unavailable',
        'timeout',
      ]),
      detail: message,
    })
    .nullable()
    .describe('What its caller is told. Null when it is done.'),
});
export type Result = z.infer<typeof result>;

/** docs/architecture.md has the diagram. */
const status = z.discriminatedUnion('state', [
  z.object({ state: z.literal('queued'), expiresAt }).describe('Nobody runs it.'),
  runner
    .extend({ state: z.literal('refreshing'), expiresAt })
    .describe('Its agent reads the engine, and may not write yet.'),
  runner
    .extend({ state: z.literal('running'), expiresAt })
    .describe("Its agent, or its gateway's caller, may write."),
  runner
    .extend({ state: z.literal('checking') })
    .describe("The caller's own call has ended, and the agent sees what it did."),
  z
    .object({ state: z.literal('quarantined'), until: timestamp })
    .describe('A call of an attempt that was lost may still arrive.'),
  result
    .extend({ state: z.literal('confirming') })
    .describe('Its outcome is known, and does not hold on every replica yet.'),
  result.extend({ state: z.literal('ended') }),
]);
export type Status = z.infer<typeof status>;

export const operationState = z.enum(status.options.map(({ shape }) => shape.state.value));
export type OperationState = z.infer<typeof operationState>;

/** One change to one graph. Only `coordinator/operations/transition.ts` moves it. */
export const operation = z.object({
  id: uid,
  cluster: clusterName,
  graph: uid,
  space: spaceName,
  name: graphName,
  kind: operationKind,
  actor: actor.describe('Who asked.'),
  askedAt: timestamp,
  call: z
    .object({
      gateway: memberId,
      result: z.enum(['applied', 'refused', 'unknown']).nullable(),
    })
    .nullable()
    .describe("Set where a caller makes the engine's own call, which no agent repeats."),
  change: z
    .object({
      patch: schemaPatch,
      basedOn: z.int().nullable(),
      schema: graphSchema.nullable().describe('The whole schema, from its first attempt on.'),
    })
    .nullable()
    .describe('What a schema change through the API applies, until its outcome is known.'),
  attempt: z.int().describe('The fence: only the latest attempt can report.'),
  begun: z
    .boolean()
    .describe('It may have written. A create begins only where the storage was proven absent.'),
  error: message.nullable().describe('Why the last try failed.'),
  status,
  since: timestamp.describe('When it came into this state.'),
  revision: z.int().describe('The event that asked for it, by which operations queue.'),
});
export type Operation = z.infer<typeof operation>;

export function runnerOf({ status }: Pick<Operation, 'status'>): Runner | undefined {
  return 'replica' in status ? status : undefined;
}

export function resultOf({ status }: Pick<Operation, 'status'>): Result | undefined {
  return 'outcome' in status ? status : undefined;
}

/** Whether the engine may be in the middle of it. */
export function isUnderWay(operation: Operation): boolean {
  return operation.attempt > 0 && !resultOf(operation);
}

/** Whether its gateway has yet to say how the call ended. */
export function awaitsCall({ call }: Operation): boolean {
  return call?.result === null;
}

export function isDelete({ kind }: Operation): boolean {
  return kind === 'drop' || kind === 'rollback';
}
