import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { PropertyType, SearchMapping } from '../../../contract/schema/schema.ts';

const element = z.object({ id: z.string(), name: z.string() });
const label = element.extend({ members: z.array(z.string()) });
const field = z.object({ name: z.string(), status: z.string(), mapping: z.string().nullable() });
const index = z.object({
  name: z.string(),
  on: z.enum(['VERTEX', 'EDGE', 'PROPERTY']),
  label: z.string().nullable(),
  mixed: z.boolean(),
  unique: z.boolean(),
  fields: z.array(field).transform(byName),
});

function byName<T extends { name: string }>(items: T[]): T[] {
  return items.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** What read-schema.groovy gives, in an order that is the same on every server. */
export const nativeSchema = z.object({
  propertyKeys: z
    .array(element.extend({ type: z.string(), cardinality: z.enum(['SINGLE', 'LIST', 'SET']) }))
    .transform(byName),
  vertexLabels: z.array(label).transform(byName),
  edgeLabels: z
    .array(label.extend({ connections: z.array(z.tuple([z.string(), z.string()])) }))
    .transform(byName),
  indexes: z.array(index).transform(byName),
  relationIndexes: z.array(z.object({ name: z.string(), status: z.string() })).transform(byName),
});
export type NativeSchema = z.infer<typeof nativeSchema>;
export type NativeIndex = z.infer<typeof index>;

export const EMPTY_SCHEMA: NativeSchema = {
  propertyKeys: [],
  vertexLabels: [],
  edgeLabels: [],
  indexes: [],
  relationIndexes: [],
};

/** The simple name of each type's Java class. */
export const CLASSES: Record<PropertyType, string> = {
  text: 'String',
  int: 'Integer',
  long: 'Long',
  float: 'Float',
  double: 'Double',
  boolean: 'Boolean',
  date: 'Date',
  uuid: 'UUID',
  byte: 'Byte',
  blob: 'byte[]',
  object: 'Object',
  short: 'Short',
  char: 'Character',
  instant: 'Instant',
  geoshape: 'Geoshape',
};

export const MAPPINGS: Record<SearchMapping, string> = {
  text: 'TEXT',
  string: 'STRING',
  textstring: 'TEXTSTRING',
  shape: 'BKD',
};

/** A vertex label's key is a unique index of this name. */
export function keyIndexOf(label: string): string {
  return `${label}_key`;
}

/** Ids count, as a renamed element and a new one differ, and so does status, as an unfinished index is not used. */
export function fingerprintOf(schema: NativeSchema): string {
  return createHash('sha256').update(JSON.stringify(schema)).digest('hex').slice(0, 32);
}
