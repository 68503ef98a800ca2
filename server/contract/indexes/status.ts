import { z } from 'zod';
import { unprotected } from './protection.ts';
import { clusterName, graphName, spaceName, timestamp, uid } from '../names.ts';
import { anyBackend, indexMode } from '../schema/spec.ts';

export const SAMPLE_MS = 2000;
export const SAMPLES_KEPT_MS = 3_600_000;

export const indexSample = z
  .object({
    at: timestamp,
    backlog: z.int().describe('The elements whose documents have yet to be written.'),
    oldestMs: z.number().describe('How long the oldest of them has waited.'),
    inRate: z.number().describe('Elements queued per second.'),
    outRate: z.number().describe('Elements that left the backlog per second.'),
    lagMs: z
      .number()
      .nullable()
      .describe(
        "How far the follower is behind the engine's log: 0 while a quiet log is read on time, and null if none is read.",
      ),
  })
  .meta({ id: 'IndexSample' });
export type IndexSample = z.infer<typeof indexSample>;

const indexVerify = z.object({
  id: uid,
  repair: z.boolean().describe('It also queues each difference that it finds.'),
  state: z.enum(['waiting', 'running', 'done']),
  routine: z.boolean().describe('It began by the schedule, and goes slowly.'),
  side: z
    .enum(['graph', 'index'])
    .describe('It reads the graph, and then looks for orphans in the index.'),
  checked: z.int().describe("The graph's elements."),
  total: z.int().nullable().describe('An estimate.'),
  missing: z.int(),
  stale: z.int(),
  orphaned: z.int(),
  spared: z
    .int()
    .describe(
      "The orphans that an automatic repair left, as they may be another graph's documents.",
    ),
  unjudged: z.int().describe('The elements that differed while a write of theirs was queued.'),
  examples: z.array(
    z.object({ element: z.string(), kind: z.enum(['missing', 'stale', 'orphaned']) }),
  ),
  error: z.string().nullable().describe('Why its current page is being tried again.'),
  requestedAt: timestamp,
  startedAt: timestamp.nullable(),
  finishedAt: timestamp.nullable(),
});
export type IndexVerify = z.infer<typeof indexVerify>;

/** Worst first. */
export const indexState = z.enum([
  /** A write that the engine loses would not be repaired at once. */
  'unprotected',
  /** No live indexer has its backend. */
  'stalled',
  /** It is left alone for the reason in `refusal`, or nothing has succeeded since the last error. */
  'failing',
  /** An operator has paused it. */
  'paused',
  /** It has dead letters. */
  'incomplete',
  /** The latest verify found differences, and did not queue them all. */
  'drifted',
  /** The elements that the graph already had are being queued. */
  'filling',
  /** It has a backlog. */
  'indexing',
  /** It has none. */
  'current',
]);
export type IndexState = z.infer<typeof indexState>;

export const indexView = z
  .object({
    uid: uid.describe('New for each definition of the index.'),
    cluster: clusterName,
    graph: z.object({ uid, space: spaceName, name: graphName }),
    name: z.string(),
    on: z.enum(['vertices', 'edges', 'properties']),
    label: z.string().nullable(),
    properties: z.array(z.string()),
    backend: anyBackend,
    mode: indexMode,
    whyNotDeferred: z
      .string()
      .nullable()
      .describe('For an index that an engine owns: what to change before it can be deferred.'),
    exclusive: z
      .boolean()
      .describe(
        "No other graph writes to it, by its name or an operator's repair. Automatic repairs delete orphans only then.",
      ),
    paused: z.boolean(),
    state: indexState,
    refusal: z
      .object({ message: z.string(), since: timestamp })
      .nullable()
      .describe("Why Graphwarden neither verifies nor writes an engine's index, and what to do."),
    unprotected: unprotected
      .nullable()
      .describe(
        'Why a write that the engine loses would not be repaired. The backlog is then only a lower bound.',
      ),
    ...indexSample.shape,
    drainMs: z
      .number()
      .nullable()
      .describe('Null while the backlog is not falling, or is not known.'),
    deadLetters: z.int(),
    indexers: z.int().describe('The live indexers that have its backend.'),
    lastError: z
      .object({
        message: z.string(),
        at: timestamp,
        ongoing: z.boolean().describe('Nothing has succeeded since.'),
      })
      .nullable(),
    fill: z
      .object({ scanned: z.int(), total: z.int().nullable() })
      .nullable()
      .describe('While the elements that the graph already had are being queued.'),
    verify: indexVerify.nullable().describe('The latest one.'),
    createdAt: timestamp,
  })
  .meta({ id: 'Index' });
export type IndexView = z.infer<typeof indexView>;

export const deadLetter = z.object({
  element: z.string(),
  reason: z.string(),
  queuedAt: timestamp,
});
export type DeadLetter = z.infer<typeof deadLetter>;

export function isIdle({ backlog, inRate, outRate, lagMs }: IndexSample): boolean {
  return !backlog && !inRate && !outRate && !lagMs;
}

/** How long the backlog lasts at these rates. */
export function drainMsOf({ backlog, inRate, outRate }: IndexSample): number | null {
  if (!backlog) return 0;
  return outRate > inRate ? Math.round((1000 * backlog) / (outRate - inRate)) : null;
}

export function differencesOf({ missing, stale, orphaned }: IndexVerify): number {
  return missing + stale + orphaned;
}

/** Whether all that the latest repair queued has reached the index. */
export function isMended({ verify, backlog, oldestMs, at, deadLetters }: IndexView): boolean {
  if (!verify?.repair || !verify.finishedAt || deadLetters) return false;
  return (
    at >= verify.finishedAt &&
    (!backlog || Date.parse(at) - oldestMs > Date.parse(verify.finishedAt))
  );
}

/** The built-in server stores a vertex's id behind a letter for its type. */
export function shownElement({ backend, on }: IndexView, element: string): string {
  return backend !== 'engine' && on === 'vertices' ? element.replace(/^[SLU]/, '') : element;
}

export const UNPROVEN_ORPHANS =
  'The orphans may belong to another graph that writes to the same index. If none does, repair the index: that deletes them, and lets automatic repairs delete orphans from then on.';

/** Whether a repair that an operator asks for may delete another graph's documents. */
export function hasUnprovenOrphans({
  exclusive,
  verify,
}: Pick<IndexView, 'exclusive' | 'verify'>): boolean {
  return (
    !exclusive && verify?.state === 'done' && (verify.repair ? verify.spared : verify.orphaned) > 0
  );
}

/** The differences that the latest verify found and nothing has queued. */
export function driftOf({ verify }: Pick<IndexView, 'verify'>): number {
  if (verify?.state !== 'done') return 0;
  return verify.repair ? verify.spared : differencesOf(verify);
}

/** Work waits, and nothing has succeeded since the last error. A worse state may hide it. */
export function isFailing(
  index: Pick<IndexView, 'paused' | 'indexers' | 'lastError' | 'backlog' | 'fill'>,
): boolean {
  const { paused, indexers, lastError, backlog, fill } = index;
  return Boolean(!paused && indexers && lastError?.ongoing && (backlog || fill));
}

export function stateOfIndex(
  index: Pick<
    IndexView,
    | 'refusal'
    | 'unprotected'
    | 'indexers'
    | 'lastError'
    | 'paused'
    | 'deadLetters'
    | 'verify'
    | 'fill'
    | 'backlog'
  >,
): IndexState {
  if (index.refusal) return 'failing';
  if (index.unprotected) return 'unprotected';
  if (index.paused) return 'paused';
  if (!index.indexers) return 'stalled';
  if (isFailing(index)) return 'failing';
  if (index.deadLetters) return 'incomplete';
  if (driftOf(index)) return 'drifted';
  if (index.fill) return 'filling';
  return index.backlog ? 'indexing' : 'current';
}

/** The parameters of an index's own routes. */
export function indexParams({
  cluster,
  graph,
  name,
}: IndexView): Record<'cluster' | 'space' | 'name' | 'index', string> {
  return { cluster, space: graph.space, name: graph.name, index: name };
}
