import type { FieldError } from '../names.ts';
import { ANY_LABEL, dataType, own, propertyShape } from './schema.ts';
import type { GraphSchema } from './schema.ts';

/** What a schema asks for that only some engines have. `engine` names one that has none of it. */
export function beyondBasics(schema: GraphSchema, engine: string): FieldError[] {
  const errors: FieldError[] = [];
  const lacks = (field: string, what: string): number =>
    errors.push({ field: `schema.${field}`, rule: `${engine} has no ${what}` });
  const isAny = (label: string): boolean =>
    label === ANY_LABEL && !own(schema.vertices, label) && !own(schema.edges, label);

  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    const { type } = propertyShape(property);
    if (!dataType.safeParse(type).success) lacks(`properties.${name}`, `type ${type}`);
  }
  for (const [name, edge] of Object.entries(schema.edges ?? {})) {
    if (isAny(edge.from) || isAny(edge.to))
      lacks(`edges.${name}`, 'edges between vertices of any label');
  }
  for (const [name, index] of Object.entries(schema.indexes ?? {}))
    if (isAny(index.on)) lacks(`indexes.${name}.on`, 'index over every label');
  for (const [name, index] of Object.entries(schema.search ?? {}))
    if (Object.keys(index.mappings ?? {}).length > 0) lacks(`search.${name}.mappings`, 'mappings');
  return errors;
}
