import { parseDuration } from '../../contract/duration.ts';
import type { Dialect } from '../../contract/schema/dialect.ts';
import { ANY_LABEL, own, propertyShape } from '../../contract/schema/schema.ts';
import type { GraphSchema, IndexSchema, VertexSchema } from '../../contract/schema/schema.ts';
import { fieldsOf, same } from '../../contract/schema/tidy.ts';
import { jsonFormat } from './json-format.ts';

const subject = 'JanusGraph';
const UNSORTED = ['instant', 'geoshape', 'blob', 'object'];

/** A vertex label's key is a unique index of this name. */
export function keyIndexOf(label: string): string {
  return `${label}_key`;
}

export function isKey(name: string, index: IndexSchema): boolean {
  const { on, properties } = index;
  return (
    name === keyIndexOf(on) && same(fieldsOf('indexes', index), { on, kind: 'unique', properties })
  );
}

/** Two labels can each have a local index of one name, so ours has the label's in front. */
function localName(on: string, name: string): string {
  return name.startsWith(`${on}/`) ? name : `${on}/${name}`;
}

/** Each key becomes its index. Only a local index has its properties in an order. */
export function canonical(schema: GraphSchema): GraphSchema {
  const indexes = Object.entries(schema.indexes ?? {});
  const vertices = Object.entries(schema.vertices ?? {}).map(
    ([name, { key, ...vertex }]): [string, VertexSchema] => {
      const declared = own(schema.indexes, keyIndexOf(name));
      if (key?.length && !declared)
        indexes.push([keyIndexOf(name), { on: name, kind: 'unique', properties: key }]);
      const members = declared && isKey(keyIndexOf(name), declared) ? declared.properties : [];
      const properties = [...new Set([...(vertex.properties ?? []), ...members])];
      // A key that is not the index of its name stays, and is refused.
      const clashes = key?.length && declared && !same(members.toSorted(), key.toSorted());
      return [name, { ...vertex, properties, ...(clashes && { key }) }];
    },
  );
  return {
    ...schema,
    vertices: Object.fromEntries(vertices),
    indexes: Object.fromEntries(
      indexes.map(([name, index]) =>
        index.kind === 'local'
          ? [localName(index.on, name), index]
          : [name, { ...index, properties: index.properties.toSorted() }],
      ),
    ),
  };
}

const check: Dialect['check'] = (section, name, fields, schema, refuse) => {
  const { required, id, key, from, to, links, ttl, kind, on, of } = fields;
  if (required) refuse('required', `${subject} cannot require a property`);
  if (id) {
    const cure = 'set graph.set-vertex-id in config, and graph.allow-custom-vid-types for strings';
    refuse('id', `${subject} chooses how ids are made for a whole graph: ${cure}`);
  }
  if (key && section === 'edges')
    refuse('key', `${subject} tells parallel edges apart by id alone`);
  else if (key) refuse('key', `in ${subject} it would be the same index as "${keyIndexOf(name)}"`);
  if (!links && (from === ANY_LABEL) !== (to === ANY_LABEL))
    refuse('', `in ${subject} both ends are a label, or both are ${ANY_LABEL}`);
  if (
    typeof ttl === 'string' &&
    (parseDuration(ttl) % 1000 || parseDuration(ttl) >= 2 ** 31 * 1000)
  )
    refuse('ttl', 'must be whole seconds, and less than 68 years');
  if (ttl && section === 'vertices' && !fields.static)
    refuse('ttl', 'needs static: true on a vertex label');
  if (fields.javaClass && fields.type !== 'object')
    refuse('javaClass', 'is only for the type object');
  if (section === 'search' && !/^[\w.-]+$/.test(name))
    refuse(
      '',
      'the name becomes that of an index in OpenSearch, so it can hold only letters, digits, _, . and -',
    );
  if (section === 'search' && own(schema.indexes, name))
    refuse('', `in ${subject} it would be the same index as "${name}"`);
  if (section !== 'indexes') return;

  const ofVertices = !of && !own(schema.edges, String(on));
  if (kind !== 'secondary' && kind !== 'unique' && kind !== 'local')
    refuse('kind', `${subject} has no ${String(kind)} index in its storage. Use schema.search`);
  if (kind === 'unique' && !ofVertices)
    refuse('kind', `${subject} has unique indexes only of vertices`);
  if (kind === 'local' && (ofVertices || on === ANY_LABEL))
    refuse('on', 'must be an edge label or, with "of: properties", a property');
  const unsorted = (fields.properties as string[]).find((one) =>
    UNSORTED.includes(propertyShape(own(schema.properties, one) ?? 'text').type),
  );
  if (kind === 'local' && unsorted)
    refuse('properties', `${subject} cannot sort by the type of "${unsorted}"`);
  const foreign =
    kind !== 'local'
      ? ['direction', 'order']
      : ['inline', 'consistency', ...(of ? ['direction'] : [])];
  for (const field of foreign.filter((one) => one in fields))
    refuse(field, 'is not for this kind of index');
};

export const dialect: Dialect = {
  subject,
  fields: {
    properties: ['type', 'cardinality', 'javaClass', 'ttl', 'consistency'],
    vertices: ['properties', 'static', 'partitioned', 'ttl'],
    edges: [
      'from',
      'to',
      'links',
      'properties',
      'multiplicity',
      'unidirected',
      'signature',
      'ttl',
      'consistency',
    ],
    indexes: ['on', 'of', 'kind', 'properties', 'direction', 'order', 'inline', 'consistency'],
    search: ['on', 'label', 'properties', 'mappings', 'parameters', 'backend'],
  },
  changes: {
    properties: ['ttl', 'consistency'],
    vertices: ['properties', 'ttl'],
    edges: ['properties', 'links', 'ttl', 'consistency'],
    indexes: ['consistency'],
    search: ['properties'],
  },
  removes: ['indexes', 'search'],
  builds: true,
  indexesFreely: true,
  check,
  canonical,
  startsFull: (section, { properties, label }) =>
    section === 'search' ? properties.every(Boolean) : label || properties.some(Boolean),
  format: jsonFormat,
};
