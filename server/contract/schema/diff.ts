import { own, propertyShape, SCHEMA_SECTIONS } from './schema.ts';
import type { GraphSchema, PropertySchema, SchemaSection } from './schema.ts';

export interface SchemaDifference {
  section: SchemaSection;
  name: string;
  /** The element in words, or null where that side lacks it. */
  expected: string | null;
  actual: string | null;
}

/** The elements in which a replica's schema differs from the graph's. */
export function diffSchema(expected: GraphSchema, actual: GraphSchema): SchemaDifference[] {
  return SCHEMA_SECTIONS.flatMap((section) =>
    [...new Set(Object.keys({ ...expected[section], ...actual[section] }))]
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

function describe(schema: GraphSchema, section: SchemaSection, name: string): string | null {
  const element = own<string | object>(schema[section], name);
  if (element === undefined) return null;
  if (section === 'properties') {
    const { type, cardinality } = propertyShape(element as PropertySchema);
    return cardinality === 'single' ? type : `${cardinality} of ${type}`;
  }
  // A key's order makes ids and an index's order its prefixes; other lists are sets.
  const ordered = (field: string): boolean => field === 'key' || section === 'indexes';
  return Object.entries(element as Record<string, string | string[] | Record<string, string>>)
    .map(([field, value]): [string, string | string[]] =>
      typeof value === 'string' || Array.isArray(value)
        ? [field, value]
        : [field, Object.entries(value).map((pair) => pair.join(' as '))],
    )
    .filter(([, value]) => value.length > 0)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([field, value]) => {
      const values = [value].flat();
      return `${field}: ${(ordered(field) ? values : values.sort()).join(', ')}`;
    })
    .join('; ');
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
