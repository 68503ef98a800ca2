import { z } from 'zod';
import {
  actor,
  clusterName,
  graphName,
  memberId,
  message,
  spaceName,
  text,
  timestamp,
  uid,
} from './names.ts';
import { elementName, graphSchema, indexSection, schemaPatch } from './schema/schema.ts';

export const operationKind = z.enum(['create', 'rollback', 'schema', 'index', 'drop']);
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

/** The steps that make an index, and those that take one away. */
export const BUILD_STEPS = ['registering', 'filling', 'enabling'] as const;
export const DROP_STEPS = ['disabling', 'emptying', 'removing'] as const;
const indexStep = z.enum([...BUILD_STEPS, 'stopping', ...DROP_STEPS]);
export type IndexStep = z.infer<typeof indexStep>;

/** The steps that change the schema. Each is a schema change of its own; an agent works through the others. */
export const switchStep = indexStep.extract(['enabling', 'disabling', 'removing']);
export type SwitchStep = z.infer<typeof switchStep>;
export type WorkStep = Exclude<IndexStep, SwitchStep>;

/** How far a step has come. */
export const progress = z.object({
  done: z.int().nonnegative().describe('Instances while registering, and otherwise elements.'),
  total: z.int().nonnegative().nullable().describe('An estimate.'),
  rate: z.number().nonnegative().nullable().describe('A second.'),
  cursor: text(20_000).nullable().describe('Where any agent can go on from.'),
});
export type Progress = z.infer<typeof progress>;
export const NO_PROGRESS: Progress = { done: 0, total: null, rate: null, cursor: null };

const indexWork = progress.extend({
  section: indexSection,
  name: text(1000),
  goal: z.enum(['build', 'drop']),
  step: indexStep,
  again: z.boolean().describe('The index was in use, so it stays if the build is stopped.'),
  switching: uid.nullable().describe('The schema change that takes this step.'),
  stopped: result.nullable().describe('How a build will end, once what it made is taken away.'),
  force: z.boolean().describe('Transactions that hold up its registration are rolled back.'),
});
export type IndexWork = z.infer<typeof indexWork>;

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
  result
    .extend({ state: z.literal('ended') })
    .describe('`outcome` says how. `unknown` may have been applied in part.'),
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
      shared: uid.optional().describe('Equal for the operations that one call runs together.'),
    })
    .nullable()
    .describe("Set where a caller makes the engine's own call, which no agent repeats."),
  change: z
    .object({
      patch: schemaPatch,
      basedOn: z.int().nullable(),
      whole: z.boolean().optional().describe('The patch is the schema as a file has it.'),
      remove: z.array(elementName).optional(),
      index: indexWork
        .pick({ name: true, goal: true })
        .extend({ step: switchStep })
        .optional()
        .describe('The step of an index operation that it takes.'),
      schema: graphSchema.nullable().describe('The whole schema, from its first attempt on.'),
    })
    .nullable()
    .describe('What a schema change through the API applies, until its outcome is known.'),
  index: indexWork
    .nullable()
    .default(null)
    .describe('What an index operation does, and how far it is.'),
  follows: z
    .array(uid)
    .default([])
    .describe('The operations that must be done before it. It blocks no other meanwhile.'),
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

/** Whether the engine may be in the middle of it, and has the graph to itself. Indexes are built beside others. */
export function isUnderWay(operation: Operation): boolean {
  return operation.attempt > 0 && !resultOf(operation) && !operation.index;
}

/** How long its step still takes at its present rate, or null if that is not known. */
export function remainingMs({ done, total, rate }: Progress): number | null {
  return total !== null && rate ? Math.round((1000 * Math.max(0, total - done)) / rate) : null;
}

/** Whether its gateway has yet to say how the call ended. */
export function awaitsCall({ call }: Operation): boolean {
  return call?.result === null;
}

export function isDelete({ kind }: Operation): boolean {
  return kind === 'drop' || kind === 'rollback';
}
