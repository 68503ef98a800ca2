import { formatDuration, parseDuration } from '../duration.ts';
import { ANY_LABEL, endsOf, linksOf, own, SCHEMA_SECTIONS } from './schema.ts';
import type { GraphSchema, SchemaSection } from './schema.ts';

/** Any element of a schema, as its fields. */
export type Fields = Record<string, unknown>;

/** Every field that has a default, in the order in which fields are written. The rest are absent by default. */
const DEFAULTS: Fields = {
  type: undefined,
  cardinality: 'single',
  on: undefined,
  of: 'vertices',
  kind: undefined,
  label: undefined,
  from: undefined,
  to: undefined,
  links: undefined,
  properties: undefined,
  key: undefined,
  id: 'auto',
  required: undefined,
  multiplicity: 'multi',
  unidirected: false,
  static: false,
  partitioned: false,
  isParent: false,
  labelIndex: true,
  aggregate: 'none',
  direction: 'both',
  order: 'asc',
  backend: 'search',
  ttl: '0ms',
};

export function byName<T>(entries: [string, T][]): Record<string, T> {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

const isMap = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function sortedDeep(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedDeep);
  return isMap(value)
    ? byName(Object.entries(value).map(([key, inner]) => [key, sortedDeep(inner)]))
    : value;
}

export function same(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** An element in the one way of writing it: with no default, nothing empty, and its sets in order. */
export function fieldsOf(section: SchemaSection, element: string | object): Fields {
  const given: Fields = typeof element === 'string' ? { type: element } : { ...element };
  const list = (field: string): string[] => (given[field] as string[] | undefined) ?? [];
  // A key's order makes ids, and an index's order its prefixes. Other lists are sets.
  if (section !== 'indexes') given.properties = list('properties').toSorted();
  given.required = list('required').filter((name) => !list('key').includes(name));
  for (const field of ['required', 'inline', 'signature']) given[field] = list(field).toSorted();
  if (typeof given.ttl === 'string') given.ttl = formatDuration(parseDuration(given.ttl));
  if (given.isParent) Object.assign(given, { links: undefined }, endsOf([]));
  else if (linksOf(given).length)
    Object.assign(given, { links: undefined }, endsOf(linksOf(given)));
  if (given.on !== ANY_LABEL && given.of === 'edges') given.of = undefined;

  const defaults: Fields = {
    ...DEFAULTS,
    consistency: given.kind === 'unique' ? 'lock' : 'default',
  };
  const fields: Fields = {};
  for (const field of new Set([...Object.keys(DEFAULTS), ...Object.keys(given).sort()])) {
    const value = given[field];
    const empty = typeof value === 'object' && !Object.keys(value ?? {}).length;
    if (value !== undefined && value !== defaults[field] && !empty)
      fields[field] = sortedDeep(value);
  }
  return fields;
}

export function fieldsIn(
  schema: GraphSchema,
  section: SchemaSection,
  name: string,
): Fields | undefined {
  const element = own<string | object>(schema[section], name);
  return element === undefined ? undefined : fieldsOf(section, element);
}

/** Schemas that mean the same are equal after this. It leaves out what is unfinished. */
export function tidy(schema: GraphSchema): GraphSchema {
  const sections = SCHEMA_SECTIONS.flatMap((section) => {
    const elements = Object.entries<string | object>(schema[section] ?? {}).map(
      ([name, element]): [string, unknown] => {
        const fields = fieldsOf(section, element);
        return [
          name,
          section === 'properties' && Object.keys(fields).length === 1 ? fields.type : fields,
        ];
      },
    );
    return elements.length ? [[section, byName(elements)]] : [];
  });
  return Object.fromEntries(sections) as GraphSchema;
}

/** A graph's schema as a file would declare it, with the indexes that are being built. */
export function asDeclared(schema: GraphSchema): GraphSchema {
  const whole = { ...schema };
  for (const [name, { section, disabled, index }] of Object.entries(schema.unfinished ?? {}))
    if (!disabled) Object.assign(whole, { [section]: { ...whole[section], [name]: index } });
  return tidy(whole);
}
