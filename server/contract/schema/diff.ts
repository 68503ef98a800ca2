import { own, SCHEMA_SECTIONS } from './schema.ts';
import type { GraphSchema, Link, SchemaSection } from './schema.ts';
import { fieldsIn, fieldsOf } from './tidy.ts';
import type { Fields } from './tidy.ts';

export interface SchemaDifference {
  section: SchemaSection;
  name: string;
  /** The element in words, or null where that side lacks it. */
  expected: string | null;
  actual: string | null;
}

export const ELEMENT_NOUNS: Record<SchemaSection, string> = {
  properties: 'property',
  vertices: 'vertex label',
  edges: 'edge label',
  indexes: 'index',
  search: 'search index',
};

export function valueInWords(field: string, value: unknown): string {
  if (value === undefined) return 'the default';
  if (field === 'links')
    return (value as Link[]).map(({ from, to }) => `${from} → ${to}`).join(', ');
  if (Array.isArray(value)) return value.join(', ');
  if (field === 'mappings')
    return Object.entries(value as Fields)
      .map((pair) => pair.join(' as '))
      .join(', ');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function fieldsInWords({ type, cardinality, ...fields }: Fields): string {
  const head = [cardinality, type].filter(Boolean).join(' of ');
  const rest = Object.entries(fields)
    .filter(([field]) => !fields.links || (field !== 'from' && field !== 'to'))
    .map(([field, value]) => `${field}: ${valueInWords(field, value)}`);
  return [head, ...rest].filter(Boolean).join('; ');
}

function describe(schema: GraphSchema, section: SchemaSection, name: string): string | null {
  const unfinished = own(schema.unfinished, name);
  if (unfinished?.section === section)
    return `${fieldsInWords(fieldsOf(section, unfinished.index))}; ${unfinished.disabled ? 'disabled' : 'unfinished'}`;
  const fields = fieldsIn(schema, section, name);
  return fields ? fieldsInWords(fields) : null;
}

/** The names in a section, with those of its unfinished indexes. */
export function namesIn(schema: GraphSchema, section: SchemaSection): string[] {
  const unfinished = Object.entries(schema.unfinished ?? {}).flatMap(([name, one]) =>
    one.section === section ? name : [],
  );
  return [...new Set([...Object.keys(schema[section] ?? {}), ...unfinished])];
}

/** The elements in which two schemas differ. */
export function diffSchema(expected: GraphSchema, actual: GraphSchema): SchemaDifference[] {
  return SCHEMA_SECTIONS.flatMap((section) =>
    [...new Set([...namesIn(expected, section), ...namesIn(actual, section)])]
      .sort()
      .map((name) => ({
        section,
        name,
        expected: describe(expected, section, name),
        actual: describe(actual, section, name),
      }))
      .filter((difference) => difference.expected !== difference.actual),
  );
}

/** Whether `schema` has everything of `base` and more, as after additions alone. */
export function extendsSchema(schema: GraphSchema, base: GraphSchema): boolean {
  const differences = diffSchema(base, schema);
  const propertiesOf = (of: GraphSchema, section: SchemaSection, name: string): string[] =>
    (section === 'vertices' || section === 'edges' ? own(of[section], name)?.properties : []) ?? [];
  return (
    differences.length > 0 &&
    differences.every(({ section, name, expected }) => {
      const [was, now] = [propertiesOf(base, section, name), propertiesOf(schema, section, name)];
      return (
        expected === null || (now.length > was.length && was.every((one) => now.includes(one)))
      );
    })
  );
}
