import { z } from 'zod';
import { limits } from '../limits.ts';
import { actor, text, timestamp } from '../names.ts';

export const digestId = z
  .string()
  .regex(/^[\da-f]{16}$/, 'must be a digest: 16 hexadecimal digits')
  .meta({ examples: ['0123456789abcdef'] });
export const shape = text(limits.shapeLength).describe('The request, with `?` for each value.');

/** A null on a graph leaves it to the cluster. */
export const guardSettings = z.strictObject({
  deadlineMs: z.int().min(100).max(limits.deadlineMs).nullable().describe('For each request.'),
  concurrency: z
    .int()
    .min(1)
    .max(100_000)
    .nullable()
    .describe("The most of a graph's requests that run at once."),
  spareThread: z
    .boolean()
    .nullable()
    .describe(
      'Slow requests leave one thread of each server to other graphs. It is on unless this is false.',
    ),
});
export type GuardSettings = z.infer<typeof guardSettings>;

/** What gateways hold a graph's requests to. */
export const guards = z
  .object({
    ...guardSettings.shape,
    blocked: z.array(
      z.object({ digest: digestId, shape: shape.nullable(), by: actor, at: timestamp }),
    ),
  })
  .meta({ id: 'Guards' });
export type Guards = z.infer<typeof guards>;

export const NO_GUARDS: Guards = {
  deadlineMs: null,
  concurrency: null,
  spareThread: null,
  blocked: [],
};

type Guarded = { guards?: Guards | null } | undefined;

/** The settings in force for a graph. */
export function settingsInForce(
  cluster: Guarded,
  graph: Guarded,
): GuardSettings & { spareThread: boolean } {
  const [general, own] = [cluster?.guards, graph?.guards];
  return {
    deadlineMs: own?.deadlineMs ?? general?.deadlineMs ?? null,
    concurrency: own?.concurrency ?? general?.concurrency ?? null,
    spareThread: own?.spareThread ?? general?.spareThread ?? true,
  };
}

export function isBlocked(digest: string, owner: Guarded): boolean {
  return owner?.guards?.blocked.some((block) => block.digest === digest) ?? false;
}
