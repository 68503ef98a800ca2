import { limits } from '../limits.ts';
import type { FieldError } from '../names.ts';
import { ANY_LABEL, endsOf, linksOf, own, propertyShape } from './schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  SchemaPatch,
  SchemaSection,
  SearchSchema,
  VertexSchema,
} from './schema.ts';
import { fieldsOf, same } from './tidy.ts';

type Complain = (field: string, rule: string) => void;
type Label = Pick<VertexSchema, 'properties' | 'key' | 'required' | 'ttlFrom'>;

/**
 * Adds `patch` to `base`. Nothing that exists may change, except that a label may gain optional
 * properties and links, and a search index may be replaced or dropped.
 * The schema means something only when there are no errors.
 */
export function mergeSchema(
  base: GraphSchema,
  patch: SchemaPatch,
  { indexesFreely = false }: { indexesFreely?: boolean } = {},
): { schema: GraphSchema; errors: FieldError[] } {
  const errors: FieldError[] = [];
  const complain: Complain = (field, rule) => errors.push({ field: `schema.${field}`, rule });
  const properties = { ...patch.properties, ...base.properties };
  const vertices = { ...base.vertices };
  const edges = { ...base.edges };
  const schema = { properties, vertices, edges, indexes: { ...patch.indexes, ...base.indexes } };

  for (const [name, property] of Object.entries(patch.properties ?? {})) {
    const [was, asked] = [
      propertyShape(own(base.properties, name) ?? property),
      propertyShape(property),
    ];
    if (was.type !== asked.type || was.cardinality !== asked.cardinality)
      complain(`properties.${name}`, 'exists with another type, which cannot change');
    else checkUnchanged('properties', was, asked, `properties.${name}`, complain);
  }

  for (const [name, vertex] of Object.entries(patch.vertices ?? {})) {
    const at = `vertices.${name}`;
    if (vertex.id && vertex.key?.length) complain(`${at}.id`, 'cannot be given beside a key');
    if (own(base.edges, name)) complain(at, 'is already the name of an edge label');
    vertices[name] = mergeLabel('vertices', schema, own(base.vertices, name), vertex, at, complain);
  }

  for (const [name, edge] of Object.entries(patch.edges ?? {})) {
    const at = `edges.${name}`;
    const was = own(base.edges, name);
    const { links = [], ...rest } = edge;
    const merged = mergeLabel<Partial<EdgeSchema>>('edges', schema, was, rest, at, complain);
    if (own(vertices, name)) complain(at, 'is already the name of a vertex label');
    const checkEnd = (field: string, label: string | undefined): void => {
      if (label === undefined) complain(`${at}.${field}`, 'is required');
      else if (label !== ANY_LABEL && !own(vertices, label))
        complain(`${at}.${field}`, `refers to "${label}", which is not a vertex label`);
    };
    for (const end of ['from', 'to'] as const) {
      links.forEach((link, place) => checkEnd(`links.${place}.${end}`, link[end]));
      if (!links.length && !merged.isParent) checkEnd(end, merged[end]);
    }
    checkKnown(schema, edge.signature ?? [], `${at}.signature`, complain);
    const parent = edge.parent && (own(base.edges, edge.parent) ?? own(patch.edges, edge.parent));
    if (edge.parent !== undefined && !(parent && parent.isParent))
      complain(`${at}.parent`, `refers to "${edge.parent}", which is no edge label with isParent`);
    const ends = links.length > 0 && endsOf([...linksOf(merged), ...links]);
    edges[name] = { from: ANY_LABEL, to: ANY_LABEL, ...merged, ...ends };
  }

  for (const [name, index] of Object.entries(patch.indexes ?? {})) {
    const at = `indexes.${name}`;
    const ofProperties = index.of === 'properties';
    const label = ofProperties ? undefined : (own(vertices, index.on) ?? own(edges, index.on));
    if (label && !indexesFreely)
      checkMembers(index.properties, label, `${at}.properties`, complain);
    else if (label || index.on === ANY_LABEL || (ofProperties && own(properties, index.on)))
      checkKnown(schema, index.properties, `${at}.properties`, complain);
    else
      complain(
        `${at}.on`,
        `refers to "${index.on}", which is not a ${ofProperties ? 'property' : 'label'}`,
      );
    checkKnown(schema, index.inline ?? [], `${at}.inline`, complain);
    const was = own(base.indexes, name);
    if (was) checkUnchanged('indexes', was, index, at, complain);
  }

  if (!base.search && !patch.search) return { schema, errors };
  for (const [name, index] of Object.entries(patch.search ?? {})) {
    if (index) checkSearch(schema, index, `search.${name}`, indexesFreely, complain);
  }
  const kept = Object.entries({ ...base.search, ...patch.search }).filter(
    (entry): entry is [string, SearchSchema] => entry[1] !== null,
  );
  if (
    !indexesFreely &&
    kept.length > Math.max(limits.searchIndexes, Object.keys(base.search ?? {}).length)
  )
    complain('search', `must have at most ${limits.searchIndexes} indexes`);
  return { schema: { ...schema, search: Object.fromEntries(kept) }, errors };
}

function checkKnown(schema: GraphSchema, names: string[], at: string, complain: Complain): void {
  for (const name of names.filter((name) => !own(schema.properties, name)))
    complain(at, `refers to "${name}", which is not a property`);
}

function checkSearch(
  schema: GraphSchema,
  index: SearchSchema,
  at: string,
  indexesFreely: boolean,
  complain: Complain,
): void {
  if (!indexesFreely && index.properties.length > limits.searchProperties)
    complain(`${at}.properties`, `must have at most ${limits.searchProperties} properties`);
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
  for (const name of Object.keys(index.parameters ?? {}))
    if (!index.properties.includes(name))
      complain(`${at}.parameters.${name}`, "is not among the index's properties");
  if (index.label === undefined) return;
  if (index.on === 'properties') return checkKnown(schema, [index.label], `${at}.label`, complain);
  const label = own<Label>(schema[index.on], index.label);
  const known = index.properties.filter((name) => own(schema.properties, name));
  if (!label)
    complain(`${at}.label`, `refers to "${index.label}", which is not a label of ${index.on}`);
  else if (!indexesFreely) checkMembers(known, label, `${at}.properties`, complain);
}

function mergeLabel<L extends Label>(
  section: 'vertices' | 'edges',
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
  checkMembers(asked.ttlFrom ? [asked.ttlFrom] : [], merged, `${at}.ttlFrom`, complain);
  if (was) {
    checkUnchanged(
      section,
      was,
      { ...asked, properties: undefined, required: undefined },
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

/** Each field that is given must be as it was. */
function checkUnchanged(
  section: SchemaSection,
  was: object,
  asked: object,
  at: string,
  complain: Complain,
): void {
  const before = fieldsOf(section, was);
  for (const [field, value] of Object.entries(asked)) {
    if (
      value !== undefined &&
      !same(before, fieldsOf(section, { ...was, [field]: value as unknown }))
    )
      complain(`${at}.${field}`, 'cannot change once it exists');
  }
}
