import { createHash } from 'node:crypto';
import { z } from 'zod';

/** A field that has its default is absent. */
const element = z.object({ id: z.string(), name: z.string() });
const modifiers = { ttl: z.int().optional(), consistency: z.enum(['LOCK', 'FORK']).optional() };
const label = element.extend({ members: z.array(z.string()) });
const parameters = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
const field = z.object({
  name: z.string(),
  status: z.string(),
  mapping: z.string().nullable(),
  parameters: parameters.optional(),
});
const index = z.object({
  name: z.string(),
  on: z.enum(['VERTEX', 'EDGE', 'PROPERTY']),
  label: z.string().nullable(),
  mixed: z.boolean(),
  unique: z.boolean(),
  fields: z.array(field).transform(byName),
  /** Absent where it is LOCK for a unique index, and DEFAULT for another. */
  consistency: z.enum(['DEFAULT', 'LOCK', 'FORK']).optional(),
  inline: z.array(z.string()).optional(),
  backend: z.string().optional(),
});
const relationIndex = z.object({
  /** With its type's name and a slash in front. */
  name: z.string(),
  status: z.string(),
  type: z.string(),
  ofEdges: z.boolean(),
  keys: z.array(z.string()),
  direction: z.enum(['BOTH', 'OUT', 'IN']),
  descending: z.boolean(),
});

function byName<T extends { name: string }>(items: T[]): T[] {
  return items.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** What read-schema.groovy gives, in an order that is the same on every server. */
export const nativeSchema = z.object({
  propertyKeys: z
    .array(
      element.extend({
        type: z.string(),
        cardinality: z.enum(['SINGLE', 'LIST', 'SET']),
        /** Given where the simple name is not enough. */
        className: z.string().optional(),
        ...modifiers,
      }),
    )
    .transform(byName),
  vertexLabels: z
    .array(
      label.extend({
        static: z.boolean().optional(),
        partitioned: z.boolean().optional(),
        ttl: modifiers.ttl,
      }),
    )
    .transform(byName),
  edgeLabels: z
    .array(
      label.extend({
        connections: z.array(z.tuple([z.string(), z.string()])),
        multiplicity: z.enum(['SIMPLE', 'MANY2ONE', 'ONE2MANY', 'ONE2ONE']).optional(),
        unidirected: z.boolean().optional(),
        signature: z.array(z.string()).optional(),
        ...modifiers,
      }),
    )
    .transform(byName),
  indexes: z.array(index).transform(byName),
  relationIndexes: z.array(relationIndex).transform(byName),
});
export type NativeSchema = z.infer<typeof nativeSchema>;
export type NativeIndex = z.infer<typeof index>;
export type RelationIndex = z.infer<typeof relationIndex>;

/** What an index can be on, in JanusGraph's words and in ours. */
export const ELEMENTS = { VERTEX: 'vertices', EDGE: 'edges', PROPERTY: 'properties' } as const;

export const EMPTY_SCHEMA: NativeSchema = {
  propertyKeys: [],
  vertexLabels: [],
  edgeLabels: [],
  indexes: [],
  relationIndexes: [],
};

export const isDisabled = ({ status }: { status: string }): boolean =>
  status === 'DISABLED' || status === 'DISCARDED';

/** JanusGraph takes these steps by itself, and no query can tell. */
const ALIKE: Record<string, string> = { REGISTERED: 'INSTALLED', DISCARDED: 'DISABLED' };

/** Ids count, as a renamed element and a new one differ, and so does status, as an unfinished index is not used. */
export function fingerprintOf(schema: NativeSchema): string {
  const text = JSON.stringify(schema, (key, value: unknown) =>
    key === 'status' && typeof value === 'string' ? (ALIKE[value] ?? value) : value,
  );
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
