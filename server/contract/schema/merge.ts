import { limits } from '../limits.ts';
import type { FieldError } from '../names.ts';
import { ANY_LABEL, own, propertyShape } from './schema.ts';
import type { EdgeSchema, GraphSchema, SchemaPatch, SearchSchema, VertexSchema } from './schema.ts';

type Complain = (field: string, rule: string) => void;
type Label = Pick<VertexSchema, 'properties' | 'key' | 'required'>;

/**
 * Adds `patch` to `base`. Nothing that exists may change, except that a label may gain optional
 * properties, and a search index may be replaced or dropped. The schema means something only when there are no errors.
 */
export function mergeSchema(
  base: GraphSchema,
  patch: SchemaPatch,
): { schema: GraphSchema; errors: FieldError[] } {
  const errors: FieldError[] = [];
  const complain: Complain = (field, rule) => errors.push({ field: `schema.${field}`, rule });
  const properties = { ...patch.properties, ...base.properties };
  const vertices = { ...base.vertices };
  const edges = { ...base.edges };
  const schema = { properties, vertices, edges, indexes: { ...patch.indexes, ...base.indexes } };

  for (const [name, property] of Object.entries(patch.properties ?? {})) {
    const [was, asked] = [own(base.properties, name) ?? property, property].map(propertyShape);
    if (was?.type !== asked?.type || was?.cardinality !== asked?.cardinality) {
      complain(`properties.${name}`, 'exists with another type, which cannot change');
    }
  }

  for (const [name, vertex] of Object.entries(patch.vertices ?? {})) {
    const at = `vertices.${name}`;
    if (vertex.id && vertex.key?.length) complain(`${at}.id`, 'cannot be given beside a key');
    if (own(base.edges, name)) complain(at, 'is already the name of an edge label');
    vertices[name] = mergeLabel(schema, own(base.vertices, name), vertex, at, complain);
  }

  for (const [name, edge] of Object.entries(patch.edges ?? {})) {
    const at = `edges.${name}`;
    const merged = mergeLabel<Partial<EdgeSchema>>(
      schema,
      own(base.edges, name),
      edge,
      at,
      complain,
    );
    if (own(vertices, name)) complain(at, 'is already the name of a vertex label');
    for (const end of ['from', 'to'] as const) {
      const label = merged[end];
      if (label === undefined) complain(`${at}.${end}`, 'is required');
      else if (label !== ANY_LABEL && !own(vertices, label)) {
        complain(`${at}.${end}`, `refers to "${label}", which is not a vertex label`);
      }
    }
    edges[name] = { from: '', to: '', ...merged };
  }

  for (const [name, index] of Object.entries(patch.indexes ?? {})) {
    const at = `indexes.${name}`;
    const label = own(vertices, index.on) ?? own(edges, index.on);
    if (label) checkMembers(index.properties, label, `${at}.properties`, complain);
    else if (index.on === ANY_LABEL) checkKnown(schema, index.properties, at, complain);
    else complain(`${at}.on`, `refers to "${index.on}", which is not a label`);
    const was = own(base.indexes, name);
    if (was) checkUnchanged(was, index, ['on', 'kind', 'properties'], at, complain);
  }

  if (!base.search && !patch.search) return { schema, errors };
  for (const [name, index] of Object.entries(patch.search ?? {})) {
    if (index) checkSearch(schema, index, `search.${name}`, complain);
  }
  const kept = Object.entries({ ...base.search, ...patch.search }).filter(
    (entry): entry is [string, SearchSchema] => entry[1] !== null,
  );
  if (kept.length > Math.max(limits.searchIndexes, Object.keys(base.search ?? {}).length))
    complain('search', `must have at most ${limits.searchIndexes} indexes`);
  return { schema: { ...schema, search: Object.fromEntries(kept) }, errors };
}

function checkKnown(schema: GraphSchema, names: string[], at: string, complain: Complain): void {
  for (const name of names.filter((name) => !own(schema.properties, name)))
    complain(`${at}.properties`, `refers to "${name}", which is not a property`);
}

function checkSearch(
  schema: GraphSchema,
  index: SearchSchema,
  at: string,
  complain: Complain,
): void {
  index.properties.forEach((name, place) => {
    const property = own(schema.properties, name);
    const type = property && propertyShape(property).type;
    if (!type) complain(`${at}.properties`, `refers to "${name}", which is not a property`);
    else if (type === 'blob' || type === 'object')
      complain(`${at}.properties`, `has "${name}", but the type ${type} cannot be searched`);
    else if (index.properties.indexOf(name) < place)
      complain(`${at}.properties`, `has "${name}" twice`);
  });
  for (const [name, mapping] of Object.entries(index.mappings ?? {})) {
    const property = index.properties.includes(name) ? own(schema.properties, name) : undefined;
    const needed = mapping === 'shape' ? 'geoshape' : 'text';
    if (!property) complain(`${at}.mappings.${name}`, "is not among the index's properties");
    else if (propertyShape(property).type !== needed)
      complain(`${at}.mappings.${name}`, `can be ${mapping} only for the type ${needed}`);
  }
  if (index.label === undefined) return;
  const label = own<Label>(schema[index.on], index.label);
  const known = index.properties.filter((name) => own(schema.properties, name));
  if (label) checkMembers(known, label, `${at}.properties`, complain);
  else complain(`${at}.label`, `refers to "${index.label}", which is not a label of ${index.on}`);
}

function mergeLabel<L extends Label>(
  schema: GraphSchema,
  was: L | undefined,
  asked: L,
  at: string,
  complain: Complain,
): L {
  const listed = asked.properties ?? [];
  listed.forEach((name, place) => {
    if (!own(schema.properties, name)) {
      complain(`${at}.properties`, `refers to "${name}", which is not a property`);
    } else if (listed.indexOf(name) < place) complain(`${at}.properties`, `has "${name}" twice`);
  });
  const merged = was
    ? { ...was, properties: [...new Set([...(was.properties ?? []), ...listed])] }
    : asked;
  checkMembers(asked.key ?? [], merged, `${at}.key`, complain);
  checkMembers(asked.required ?? [], merged, `${at}.required`, complain);
  if (was) {
    checkUnchanged(
      { id: 'auto', key: [], ...was },
      asked,
      ['key', 'id', 'from', 'to'],
      at,
      complain,
    );
    const required = [...(was.required ?? []), ...(was.key ?? [])];
    for (const name of (asked.required ?? []).filter((name) => !required.includes(name))) {
      complain(`${at}.required`, `cannot gain "${name}", which existing elements may lack`);
    }
  }
  return merged;
}

function checkMembers(names: string[], label: Label, at: string, complain: Complain): void {
  for (const name of names.filter((name) => !label.properties?.includes(name))) {
    complain(at, `refers to "${name}", which is not among the label's properties`);
  }
}

function checkUnchanged(
  was: object,
  asked: object,
  fields: string[],
  at: string,
  complain: Complain,
): void {
  const before = new Map<string, unknown>(Object.entries(was));
  for (const [field, value] of Object.entries(asked)) {
    if (fields.includes(field) && JSON.stringify(value) !== JSON.stringify(before.get(field))) {
      complain(`${at}.${field}`, 'cannot change once it exists');
    }
  }
}
