import { z } from 'zod';
import { limits } from '../limits.ts';
import { text } from '../names.ts';

/** The types that every engine has. */
export const dataType = z.enum([
  'text',
  'int',
  'long',
  'float',
  'double',
  'boolean',
  'date',
  'uuid',
  'byte',
  'blob',
  'object',
]);
export type DataType = z.infer<typeof dataType>;

export const propertyType = z.enum([...dataType.options, 'short', 'char', 'instant', 'geoshape']);
export type PropertyType = z.infer<typeof propertyType>;

export const searchMapping = z
  .enum(['text', 'string', 'textstring', 'shape'])
  .describe(
    'Text is found by its words (`text`), as a whole (`string`) or both ways. A geoshape is a point unless it is a `shape`.',
  );
export type SearchMapping = z.infer<typeof searchMapping>;

/** As the ends of an edge, or what an index is on: vertices of every label. */
export const ANY_LABEL = '*';

export const cardinality = z.enum(['single', 'list', 'set']);
export type Cardinality = z.infer<typeof cardinality>;

function schemaForm<Name extends z.ZodString>(name: Name, searchProperties: number) {
  const names = z.array(name);
  const property = z.union([propertyType, z.strictObject({ type: propertyType, cardinality })], {
    error: `must be one of ${propertyType.options.join(', ')}, or {type, cardinality}`,
  });
  const vertex = z.strictObject({
    properties: names.optional(),
    key: names.optional().describe('The properties that make up the id. They are required.'),
    id: z
      .enum(['auto', 'string', 'number', 'uuid'])
      .optional()
      .describe('How ids are made when there is no key. The default is auto.'),
    required: names.optional().describe('Other properties are optional.'),
  });
  const edge = z.strictObject({
    from: name,
    to: name,
    properties: names.optional(),
    key: names.optional().describe('The properties that tell parallel edges apart.'),
    required: names.optional(),
  });
  const index = z.strictObject({
    on: name.describe('A vertex or edge label, or * for all vertices.'),
    kind: z.enum(['secondary', 'range', 'search', 'shard', 'unique']),
    properties: names.min(1),
  });
  const search = z.strictObject({
    on: z.enum(['vertices', 'edges']),
    label: name.optional().describe('Only the elements of this label.'),
    properties: names.min(1).max(searchProperties),
    mappings: z.record(name, searchMapping).optional().describe('How a property is indexed.'),
  });
  const whole = z.strictObject({
    properties: z.record(name, property).optional(),
    vertices: z.record(name, vertex).optional(),
    edges: z.record(name, edge).optional(),
    indexes: z.record(name, index).optional(),
    search: z.record(name, search).optional().describe('Search indexes, by name.'),
  });
  const patch = whole.extend({
    edges: z.record(name, edge.partial()).optional(),
    search: z
      .record(name, search.nullable())
      .optional()
      .describe('A search index that exists is replaced, and null drops it.'),
  });
  return { whole, patch };
}

/** A name that a new schema element may take. As part of a URL's path, `..` would name another route. */
export const schemaName = text(128).regex(
  /^(?!(?:__proto__|\.\.?)$)[^\s~\p{Cc}](?:[^\p{Cc}]*[^\s\p{Cc}])?$/u,
  'must not be empty, start with ~, have space at either end, hold control characters or be ., .. or __proto__',
);

const asked = schemaForm(schemaName, limits.searchProperties);

/** A schema as an engine holds it. The engine has judged its names and sizes already. */
export const graphSchema = schemaForm(text(1000), 100_000).whole.meta({ id: 'Schema' });
export type GraphSchema = z.infer<typeof graphSchema>;
export type PropertySchema = NonNullable<GraphSchema['properties']>[string];
export type VertexSchema = NonNullable<GraphSchema['vertices']>[string];
export type EdgeSchema = NonNullable<GraphSchema['edges']>[string];
export type IndexSchema = NonNullable<GraphSchema['indexes']>[string];
export type SearchSchema = NonNullable<GraphSchema['search']>[string];

export const SCHEMA_SECTIONS = ['properties', 'vertices', 'edges', 'indexes', 'search'] as const;
export type SchemaSection = (typeof SCHEMA_SECTIONS)[number];

/** What a caller adds to a schema. A label that exists needs only what is new to it. */
export const schemaPatch = asked.patch
  .refine(
    (patch) =>
      SCHEMA_SECTIONS.reduce((sum, part) => sum + Object.keys(patch[part] ?? {}).length, 0) <=
      limits.schemaElements,
    `must have at most ${limits.schemaElements} elements`,
  )
  .meta({ id: 'SchemaPatch' });
export type SchemaPatch = z.infer<typeof schemaPatch>;

export function propertyShape(property: PropertySchema): {
  type: PropertyType;
  cardinality: Cardinality;
} {
  return typeof property === 'string' ? { type: property, cardinality: 'single' } : property;
}

/** Schema names are users' text, so `constructor` must not find what every object inherits. */
export function own<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
