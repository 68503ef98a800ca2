import { z } from 'zod';
import { duration } from '../duration.ts';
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

/** As the ends of an edge, or what an index is on: vertices of every label. */
export const ANY_LABEL = '*';

export const cardinality = z.enum(['single', 'list', 'set']);
export type Cardinality = z.infer<typeof cardinality>;

const consistency = z
  .enum(['default', 'lock', 'fork'])
  .describe('How writes that compete are settled. A unique index has lock by default.');

function schemaForm<Name extends z.ZodString>(name: Name) {
  const names = z.array(name);
  const ttl = duration(Infinity).describe('How long each lives, such as 30d.');
  const userData = z.record(text(1000), z.unknown()).describe('Your own notes.');
  const detailed = z.strictObject({
    type: propertyType,
    cardinality: cardinality.optional(),
    javaClass: name.optional().describe('The class of an object, such as int[].'),
    aggregate: z
      .enum(['none', 'max', 'min', 'sum', 'old', 'set', 'list'])
      .optional()
      .describe('How a new value is joined with the stored one.'),
    olap: z
      .enum(['common', 'secondary', 'range'])
      .optional()
      .describe('It holds the results of a computation.'),
    ttl: ttl.optional(),
    consistency: consistency.optional(),
    userData: userData.optional(),
  });
  const property = z.union([propertyType, detailed], {
    error: `must be one of ${propertyType.options.join(', ')}, or {type, cardinality}`,
  });
  const label = {
    properties: names.optional(),
    required: names.optional().describe('Other properties are optional.'),
    ttl: ttl.optional(),
    ttlFrom: name.optional().describe('The date property from which ttl counts.'),
    labelIndex: z.boolean().optional().describe('False leaves out the index by label.'),
    userData: userData.optional(),
  };
  const vertex = z.strictObject({
    key: names.optional().describe('The properties that make up the id. They are required.'),
    id: z
      .enum(['auto', 'string', 'number', 'uuid'])
      .optional()
      .describe('How ids are made when there is no key. The default is auto.'),
    ...label,
    static: z.boolean().optional().describe('Its vertices never change once they are made.'),
    partitioned: z.boolean().optional().describe("Each vertex's edges are spread over storage."),
  });
  const edge = z.strictObject({
    from: name.describe('A vertex label, or * for any.'),
    to: name.describe('A vertex label, or * for any.'),
    links: z
      .array(z.strictObject({ from: name, to: name }))
      .optional()
      .describe('In place of from and to, where it links several pairs of labels.'),
    key: names.optional().describe('The properties that tell parallel edges apart.'),
    ...label,
    multiplicity: z.enum(['multi', 'simple', 'many2one', 'one2many', 'one2one']).optional(),
    unidirected: z.boolean().optional().describe('It can be walked only outwards.'),
    signature: names.optional().describe('Properties that are stored more compactly.'),
    consistency: consistency.optional(),
    isParent: z.boolean().optional().describe('It has the links of the labels whose parent it is.'),
    parent: name.optional(),
  });
  const index = z.strictObject({
    on: name.describe('A vertex or edge label, or * for all.'),
    of: z
      .enum(['vertices', 'edges', 'properties'])
      .optional()
      .describe('What * stands for. With properties, `on` names a property and not a label.'),
    kind: z
      .enum(['secondary', 'range', 'search', 'shard', 'unique', 'local'])
      .describe("`local` sorts each vertex's own edges or properties: it is vertex-centric."),
    properties: names.min(1),
    direction: z.enum(['both', 'out', 'in']).optional().describe('For a local index.'),
    order: z.enum(['asc', 'desc']).optional().describe('For a local index.'),
    inline: names.optional().describe('Properties that are stored in the index too.'),
    consistency: consistency.optional(),
    userData: userData.optional(),
  });
  const search = z.strictObject({
    on: z.enum(['vertices', 'edges', 'properties']),
    label: name.optional().describe('Only the elements of this label.'),
    properties: names.min(1),
    mappings: z.record(name, searchMapping).optional().describe('How a property is indexed.'),
    parameters: z
      .record(
        name,
        z.record(name, z.unknown().pipe(z.union([text(1000), z.number(), z.boolean()]))),
      )
      .optional()
      .describe("A property's other parameters, such as text-analyzer."),
    backend: name.optional().describe("The engine's index backend, unless it is named search."),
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
  return { whole, patch, anyIndex: z.union([index, search]) };
}

/** A name that a new schema element may take. As part of a URL's path, `..` would name another route. */
export const schemaName = text(128).regex(
  /^(?!(?:__proto__|\.\.?)$)[^\s~\p{Cc}](?:[^\p{Cc}]*[^\s\p{Cc}])?$/u,
  'must not be empty, start with ~, have space at either end, hold control characters or be ., .. or __proto__',
);

export const indexSection = z.enum(['indexes', 'search']);
export type IndexSection = z.infer<typeof indexSection>;

const asked = schemaForm(schemaName);
const held = schemaForm(text(1000));

/** A schema as an engine holds it. The engine has judged its names and sizes already. */
export const graphSchema = held.whole
  .extend({
    unfinished: z
      .record(
        text(1000),
        z.object({ section: indexSection, disabled: z.boolean(), index: held.anyIndex }),
      )
      .optional()
      .describe('The indexes that no query uses, or that lack a property which was added to them.'),
  })
  .meta({ id: 'Schema' });
export type GraphSchema = z.infer<typeof graphSchema>;
export type PropertySchema = NonNullable<GraphSchema['properties']>[string];
export type VertexSchema = NonNullable<GraphSchema['vertices']>[string];
export type EdgeSchema = NonNullable<GraphSchema['edges']>[string];
export type IndexSchema = NonNullable<GraphSchema['indexes']>[string];
export type SearchSchema = NonNullable<GraphSchema['search']>[string];

export const SCHEMA_SECTIONS = ['properties', 'vertices', 'edges', 'indexes', 'search'] as const;
export type SchemaSection = (typeof SCHEMA_SECTIONS)[number];

export const elementName = z.object({ section: z.enum(SCHEMA_SECTIONS), name: text(1000) });
export type ElementName = z.infer<typeof elementName>;

export function isIndex(section: SchemaSection): section is IndexSection {
  return section === 'indexes' || section === 'search';
}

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

export type PropertyShape = Exclude<PropertySchema, string> & { cardinality: Cardinality };

export function propertyShape(property: PropertySchema): PropertyShape {
  const detailed = typeof property === 'string' ? { type: property } : property;
  return { ...detailed, cardinality: detailed.cardinality ?? 'single' };
}

export type Link = Pick<EdgeSchema, 'from' | 'to'>;

/** The pairs of labels that an edge label links. None means any. */
export function linksOf({ from, to, links }: Partial<EdgeSchema>): Link[] {
  if (links?.length) return links;
  return from && to && from !== ANY_LABEL && to !== ANY_LABEL ? [{ from, to }] : [];
}

/** The reverse of `linksOf`. An end that the links do not share is any label. */
export function endsOf(links: Link[]): Pick<EdgeSchema, 'from' | 'to' | 'links'> {
  const keyOf = ({ from, to }: Link): string => `${from}\n${to}`;
  const sorted = [...new Map(links.map(({ from, to }) => [keyOf({ from, to }), { from, to }]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, link]) => link);
  const shared = (end: keyof Link): string =>
    sorted[0] && sorted.every((link) => link[end] === sorted[0]?.[end])
      ? sorted[0][end]
      : ANY_LABEL;
  return { from: shared('from'), to: shared('to'), ...(sorted.length > 1 && { links: sorted }) };
}

/** Schema names are users' text, so `constructor` must not find what every object inherits. */
export function own<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
