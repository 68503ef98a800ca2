import {
  ANY_LABEL,
  cardinality,
  propertyType,
  searchMapping,
} from '../../../contract/schema/schema.ts';
import type {
  GraphSchema,
  IndexSchema,
  PropertySchema,
  SearchSchema,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { CLASSES, keyIndexOf, MAPPINGS } from './native-schema.ts';
import type { NativeIndex, NativeSchema } from './native-schema.ts';

function recordOf<T extends { name: string }, V>(
  items: T[],
  of: (item: T) => V,
): Record<string, V> {
  return Object.fromEntries(items.map((item) => [item.name, of(item)]));
}

const namesOf = ({ fields }: NativeIndex): string[] => fields.map(({ name }) => name);

function isKey({ name, label, on, unique }: NativeIndex): boolean {
  return unique && on === 'VERTEX' && label !== null && name === keyIndexOf(label);
}

function propertyOf(key: NativeSchema['propertyKeys'][number]): PropertySchema {
  const type = propertyType.options.find((one) => CLASSES[one] === key.type) ?? 'object';
  if (key.cardinality === 'SINGLE') return type;
  return { type, cardinality: cardinality.parse(key.cardinality.toLowerCase()) };
}

function membersOf(
  members: string[],
  key: string[] = [],
): Pick<VertexSchema, 'properties' | 'key'> {
  const properties = [...new Set([...members, ...key])];
  return { ...(properties.length > 0 && { properties }), ...(key.length > 0 && { key }) };
}

function indexOf(index: NativeIndex): IndexSchema {
  const kind = index.unique ? 'unique' : 'secondary';
  return { on: index.label ?? ANY_LABEL, kind, properties: namesOf(index) };
}

function searchOf(index: NativeIndex): SearchSchema {
  const mappings = index.fields.flatMap(({ name, mapping }) => {
    const native = mapping === 'PREFIX_TREE' ? MAPPINGS.shape : mapping;
    const found = searchMapping.options.find((one) => MAPPINGS[one] === native);
    return found ? [[name, found] as const] : [];
  });
  return {
    on: index.on === 'VERTEX' ? 'vertices' : 'edges',
    ...(index.label !== null && { label: index.label }),
    properties: namesOf(index),
    ...(mappings.length > 0 && { mappings: Object.fromEntries(mappings) }),
  };
}

/**
 * The schema in the form that all engines share, as far as that can say it. Of an index it shows the keys that
 * queries use, so that asking for an unfinished one again finishes it.
 */
export function toGraphSchema(native: NativeSchema): GraphSchema {
  const indexes = native.indexes
    .map((index) => ({
      ...index,
      fields: index.fields.filter(({ status }) => status === 'ENABLED'),
    }))
    .filter(({ on, fields }) => on !== 'PROPERTY' && fields.length > 0);
  const keys = new Map(indexes.filter(isKey).map((index) => [index.label, namesOf(index)]));
  const composite = indexes.filter(
    (index) => !index.mixed && !isKey(index) && (index.on === 'VERTEX' || index.label !== null),
  );
  const mixed = indexes.filter((index) => index.mixed);
  return {
    properties: recordOf(native.propertyKeys, propertyOf),
    vertices: recordOf(native.vertexLabels, ({ name, members }) =>
      membersOf(members, keys.get(name)),
    ),
    edges: recordOf(native.edgeLabels, ({ members, connections }) => {
      const [from, to] = [0, 1].map((end) => {
        const [only, ...more] = new Set(connections.map((connection) => connection[end]));
        return more.length > 0 ? undefined : only;
      });
      return { from: from ?? ANY_LABEL, to: to ?? ANY_LABEL, ...membersOf(members) };
    }),
    indexes: recordOf(composite, indexOf),
    ...(mixed.length > 0 && { search: recordOf(mixed, searchOf) }),
  };
}
