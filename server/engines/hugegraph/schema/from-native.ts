import { cardinality, dataType } from '../../../contract/schema/schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  IndexSchema,
  PropertySchema,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { withoutMarkers } from './markers.ts';
import type { Kind, NativeSchema } from './native-schema.ts';

type Native<K extends Kind> = NativeSchema[K][number];

const CUSTOM_IDS: Record<string, VertexSchema['id']> = {
  CUSTOMIZE_STRING: 'string',
  CUSTOMIZE_NUMBER: 'number',
  CUSTOMIZE_UUID: 'uuid',
};

/** The neutral form of a schema. What that form cannot say, such as a TTL, is left out. */
export function fromNative(native: NativeSchema): GraphSchema {
  const { propertykeys, vertexlabels, edgelabels, indexlabels } = withoutMarkers(native);
  return {
    properties: byName(propertykeys, property),
    vertices: byName(vertexlabels, vertex),
    edges: byName(edgelabels, edge),
    indexes: byName(indexlabels, index),
  };
}

function byName<E extends { name: string }, T>(
  elements: E[],
  convert: (element: E) => T,
): Record<string, T> {
  const sorted = elements.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return Object.fromEntries(sorted.map((element) => [element.name, convert(element)]));
}

function property(key: Native<'propertykeys'>): PropertySchema {
  const type = dataType.catch('object').parse(key.data_type.toLowerCase());
  const count = cardinality.catch('single').parse(key.cardinality.toLowerCase());
  return count === 'single' ? type : { type, cardinality: count };
}

function members(
  label: Native<'vertexlabels' | 'edgelabels'>,
  key: string[],
): Omit<VertexSchema, 'id'> {
  const properties = label.properties.toSorted();
  const required = properties.filter(
    (name) => !label.nullable_keys.includes(name) && !key.includes(name),
  );
  return { properties, ...(key.length > 0 && { key }), ...(required.length > 0 && { required }) };
}

function vertex(label: Native<'vertexlabels'>): VertexSchema {
  const id = CUSTOM_IDS[label.id_strategy];
  return { ...members(label, label.primary_keys), ...(id && { id }) };
}

/** A label that links several pairs shows the first of them, and a parent label none. */
function edge(label: Native<'edgelabels'>): EdgeSchema {
  const [link] = label.links.flatMap((pair) => Object.entries(pair)).sort();
  const [from, to] = link ?? [label.source_label ?? '', label.target_label ?? ''];
  return { from, to, ...members(label, label.sort_keys) };
}

function index(label: Native<'indexlabels'>): IndexSchema {
  // A range index is named for its number type: RANGE_INT, RANGE_DOUBLE.
  const kind = label.index_type.toLowerCase().replace(/_.*/, '') as IndexSchema['kind'];
  return { on: label.base_value, kind, properties: label.fields };
}
