import { z } from 'zod';
import { duration } from '../duration.ts';
import { limits } from '../limits.ts';
import { clusterName, graphName, memberId, spaceName } from '../names.ts';

/**
 * - `always`: a second call has the effect and the answer of the first.
 * - `guarded`: a second call does no harm, but may be refused because of the first.
 */
export type Repeat = 'always' | 'guarded';

/** One route of the API. The coordinator, its OpenAPI description and the client are made from these. */
export interface Route {
  method: 'GET' | 'PUT' | 'POST' | 'PATCH' | 'DELETE';
  /** Under `API_ROOT`, with `:name` for each parameter. */
  path: string;
  summary: string;
  /** What a caller must know beyond that, in Markdown. */
  description?: string;
  /** Whom it is for. */
  role: 'viewer' | 'operator' | 'agent';
  /** An agent's token may call it too, for the cluster in its path. */
  alsoAgent?: true;
  /** For a write. A drop has none: it goes by name, and the name may have been taken again in between. */
  repeat?: Repeat;
  params?: z.ZodObject;
  query?: z.ZodObject;
  headers?: z.ZodObject;
  body?: z.ZodType;
  /** It changes nothing, although it has a body. */
  onlyReads?: true;
  /** Its body may be as large as `limits.schemaBytes`. */
  holdsSchemas?: true;
  response: z.ZodType;
  /** The statuses of success, where 200 is not the only one. */
  statuses?: readonly number[];
}

export const API_ROOT = '/api/v1';

/** Says who is calling, for the history. */
export const ACTOR_HEADER = 'x-graphwarden-actor';

export const inCluster = z.object({ cluster: clusterName });
export const inSpace = inCluster.extend({ space: spaceName });
export const ofGraph = inSpace.extend({ name: graphName });
export const ofReplica = inCluster.extend({ replica: memberId });
export const ofGateway = inCluster.extend({ gateway: memberId });

export const CLUSTER = '/clusters/:cluster';
export const GRAPH = `${CLUSTER}/graphspaces/:space/graphs/:name`;
export const REPLICA = `${CLUSTER}/replicas/:replica`;
export const GATEWAY = `${CLUSTER}/gateways/:gateway`;

export const done = z.object({});

export const pageQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(limits.pageSize).default(100),
  cursor: z
    .string()
    .regex(/^[\w-]{1,400}$/, 'must be the `next` of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof pageQuery>;

/** For a long list that is read at any place, as a scrolled one is. */
export const windowQuery = pageQuery.extend({
  offset: z.coerce
    .number<number>()
    .int()
    .nonnegative()
    .default(0)
    .describe('How many items to skip. Unlike a cursor, it shifts when the list changes.'),
});

/** A query parameter that names a few items of a list, with commas between. */
export const someKeys = z
  .string()
  .regex(/^[^,]{1,200}(,[^,]{1,200}){0,99}$/, 'must be 1 to 100 keys, with commas between');

export interface Page<T> {
  items: T[];
  next: string | null;
  total: number;
}

export function pageOf<T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; next: z.ZodNullable<z.ZodString>; total: z.ZodInt }> {
  return z.object({ items: z.array(item), next: z.string().nullable(), total: z.int() });
}

/** A query parameter that takes one or more of `values`, with commas between. */
export function anyOf(values: readonly string[]): z.ZodString {
  const one = `(${values.join('|').replaceAll('.', '\\.')})`;
  return z
    .string()
    .regex(new RegExp(`^${one}(,${one})*$`), `must be one or more of ${values.join(', ')}`);
}

export const timeout = duration(limits.waitMs).default('30s');
