import { z } from 'zod';
import {
  ANY_LABEL,
  propertyType,
  schemaName as name,
  searchMapping,
} from '../../contract/schema/schema.ts';
import type {
  GraphSchema,
  IndexSchema,
  PropertyType,
  SearchSchema,
} from '../../contract/schema/schema.ts';
import { tidy } from '../../contract/schema/tidy.ts';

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

const ARRAYS = {
  Z: 'boolean',
  B: 'byte',
  C: 'char',
  S: 'short',
  I: 'int',
  J: 'long',
  F: 'float',
  D: 'double',
};

/** The type of a class, given as Java's Class.getName does. */
export function typeOfClass(className: string): { type: PropertyType; javaClass?: string } {
  const written = className.replace(
    /^\[(?:([ZBCSIJFD])|L(.*);)$/,
    (_, letter?: keyof typeof ARRAYS, inner?: string) => `${letter ? ARRAYS[letter] : inner}[]`,
  );
  const simple = written.replace(
    /^(java\.(lang|util|time)|org\.janusgraph\.core\.attribute)\./,
    '',
  );
  const type = propertyType.options.find((one) => CLASSES[one] === simple);
  return type ? { type } : { type: 'object', javaClass: written };
}

/** A file is read whatever its letter case, so the makers' capitals become our words. */
const maybe = <Form extends z.ZodType>(form: Form) =>
  form.nullish().transform((value) => value ?? undefined);
const list = <Form extends z.ZodType>(form: Form) =>
  z
    .array(form)
    .nullish()
    .transform((items) => items ?? []);
const flag = maybe(z.boolean());
const consistency = maybe(z.enum(['default', 'lock', 'fork']));
const ttl = maybe(z.int().nonnegative())
  .transform((ms) => ms && `${Math.floor(ms / 1000)}s`)
  .transform((text) => text || undefined);

const parameter = z.strictObject({
  key: name,
  value: z.string(),
  parser: maybe(
    z.enum(['string', 'enum', 'boolean', 'byte', 'short', 'integer', 'long', 'float', 'double']),
  ),
});

const graphIndex = z.strictObject({
  name,
  typeClass: z
    .string()
    .regex(/(Vertex|Edge|Property)$/, 'must be the class of vertices, edges or properties')
    .transform((text) =>
      /Vertex$/.test(text) ? 'vertices' : /Edge$/.test(text) ? 'edges' : 'properties',
    ),
  indexOnly: maybe(z.string()),
  keys: z.array(z.strictObject({ propertyKey: name, parameters: list(parameter) })).min(1),
});
const localIndex = z.strictObject({
  name,
  propertyKeys: z.array(name).min(1),
  order: maybe(z.enum(['asc', 'desc'])),
});

const file = z.strictObject({
  propertyKeys: list(
    z.strictObject({
      key: name,
      className: name,
      cardinality: maybe(z.enum(['single', 'list', 'set'])),
      ttl,
      consistency,
    }),
  ),
  vertexLabels: list(z.strictObject({ label: name, staticVertex: flag, partition: flag, ttl })),
  edgeLabels: list(
    z.strictObject({
      label: name,
      multiplicity: maybe(z.enum(['multi', 'simple', 'many2one', 'one2many', 'one2one'])),
      unidirected: flag,
      ttl,
      consistency,
    }),
  ),
  compositeIndexes: list(
    graphIndex.extend({ unique: flag, consistency, inlinePropertyKeys: list(name) }),
  ),
  mixedIndexes: list(graphIndex.extend({ indexBackend: maybe(name) })),
  vertexCentricEdgeIndexes: list(
    localIndex.extend({ indexedEdgeLabel: name, direction: maybe(z.enum(['both', 'out', 'in'])) }),
  ),
  vertexCentricPropertyIndexes: list(localIndex.extend({ indexedPropertyKey: name })),
});
type File = z.infer<typeof file>;

type Parameters = NonNullable<SearchSchema['parameters']>[string];

/** A mixed index's properties, from each one's parameters as JanusGraph has them. */
export function searchFields(
  fields: [name: string, Parameters][],
): Pick<SearchSchema, 'properties' | 'mappings' | 'parameters'> {
  const mappings = fields.flatMap(([property, { mapping }]) => {
    const word = String(mapping)
      .toLowerCase()
      .replace(/^(bkd|prefix_tree)$/, 'shape');
    const found = searchMapping.safeParse(word).data;
    return found ? [[property, found] as const] : [];
  });
  // A shape is kept in a BKD tree unless it says otherwise.
  const parameters = fields
    .map(
      ([property, { mapping, ...rest }]) =>
        [property, mapping === 'PREFIX_TREE' ? { mapping, ...rest } : rest] as const,
    )
    .filter(([, rest]) => Object.keys(rest).length > 0);
  return {
    properties: fields.map(([property]) => property),
    ...(mappings.length > 0 && { mappings: Object.fromEntries(mappings) }),
    ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
  };
}

function valueOf({ value, parser = 'string' }: z.infer<typeof parameter>): Parameters[string] {
  if (parser === 'enum') return value.slice(value.lastIndexOf('.') + 1);
  if (parser === 'boolean') return value.toLowerCase() === 'true';
  return parser === 'string' ? value : Number(value);
}

function indexesIn(given: File): [string, IndexSchema][] {
  return [
    ...given.compositeIndexes.map((index): [string, IndexSchema] => [
      index.name,
      {
        on: index.indexOnly || ANY_LABEL,
        of: index.typeClass,
        kind: index.unique ? 'unique' : 'secondary',
        properties: index.keys.map(({ propertyKey }) => propertyKey),
        inline: index.inlinePropertyKeys,
        consistency: index.consistency ?? 'default',
      },
    ]),
    ...given.vertexCentricEdgeIndexes.map(
      ({ indexedEdgeLabel: on, propertyKeys: properties, ...index }): [string, IndexSchema] => [
        `${on}/${index.name}`,
        { on, kind: 'local', properties, direction: index.direction, order: index.order },
      ],
    ),
    ...given.vertexCentricPropertyIndexes.map(
      ({ indexedPropertyKey: on, propertyKeys: properties, ...index }): [string, IndexSchema] => [
        `${on}/${index.name}`,
        { on, of: 'properties', kind: 'local', properties, order: index.order },
      ],
    ),
  ];
}

function toSchema(given: File, context: z.RefinementCtx): GraphSchema {
  function named<T>(entries: [string, T][]): Record<string, T> {
    const seen = new Set<string>();
    for (const [one] of entries)
      if (seen.size === seen.add(one).size) context.addIssue(`defines "${one}" twice`);
    return Object.fromEntries(entries);
  }
  return tidy({
    properties: named(
      given.propertyKeys.map(({ key, className, ...rest }) => [
        key,
        { ...typeOfClass(className), ...rest },
      ]),
    ),
    vertices: named(
      given.vertexLabels.map((one) => [
        one.label,
        { static: one.staticVertex, partitioned: one.partition, ttl: one.ttl },
      ]),
    ),
    edges: named(
      given.edgeLabels.map(({ label, ...rest }) => [
        label,
        { from: ANY_LABEL, to: ANY_LABEL, ...rest },
      ]),
    ),
    indexes: named(indexesIn(given)),
    search: named(
      given.mixedIndexes.map((index) => [
        index.name,
        {
          on: index.typeClass,
          label: index.indexOnly || undefined,
          backend: index.indexBackend,
          ...searchFields(
            index.keys.map((key) => [
              key.propertyKey,
              Object.fromEntries(key.parameters.map((one) => [one.key, valueOf(one)])),
            ]),
          ),
        },
      ]),
    ),
  });
}

/** What JanusGraph's JsonSchemaInitStrategy reads. */
export const jsonFormat = { keys: Object.keys(file.shape), form: file.transform(toSchema) };
