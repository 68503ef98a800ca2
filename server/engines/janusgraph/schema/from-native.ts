import { formatDuration } from '../../../contract/duration.ts';
import { ANY_LABEL, endsOf } from '../../../contract/schema/schema.ts';
import type {
  GraphSchema,
  IndexSchema,
  IndexSection,
  PropertySchema,
  SearchSchema,
} from '../../../contract/schema/schema.ts';
import { isKey, keyIndexOf } from '../dialect.ts';
import { searchFields, typeOfClass } from '../json-format.ts';
import { ELEMENTS, isDisabled } from './native-schema.ts';
import type { NativeIndex, NativeSchema, RelationIndex } from './native-schema.ts';

function lower<Word extends string>(word: Word): Lowercase<Word> {
  return word.toLowerCase() as Lowercase<Word>;
}

function recordOf<T extends { name: string }, V>(
  items: T[],
  of: (item: T) => V,
): Record<string, V> {
  return Object.fromEntries(items.map((item) => [item.name, of(item)]));
}

function modifiersOf({
  ttl,
  consistency,
}: {
  ttl?: number;
  consistency?: 'DEFAULT' | 'LOCK' | 'FORK';
}) {
  return {
    ...(ttl && { ttl: formatDuration(ttl * 1000) }),
    ...(consistency && { consistency: lower(consistency) }),
  };
}

function propertyOf(key: NativeSchema['propertyKeys'][number]): PropertySchema {
  const { type, javaClass } = typeOfClass(key.className ?? key.type);
  const more = { ...(javaClass && { javaClass }), ...modifiersOf(key) };
  const plain = key.cardinality === 'SINGLE' && !Object.keys(more).length;
  return plain ? type : { type, cardinality: lower(key.cardinality), ...more };
}

function compositeOf(index: NativeIndex): IndexSchema {
  const { on, label, unique, fields, inline } = index;
  return {
    on: label ?? ANY_LABEL,
    ...((on === 'PROPERTY' || (on === 'EDGE' && label === null)) && { of: ELEMENTS[on] }),
    kind: unique ? 'unique' : 'secondary',
    properties: fields.map(({ name }) => name),
    ...(inline && { inline }),
    ...modifiersOf(index),
  };
}

function localOf({ type, ofEdges, keys, direction, descending }: RelationIndex): IndexSchema {
  return {
    on: type,
    ...(ofEdges ? { direction: lower(direction) } : { of: 'properties' }),
    kind: 'local',
    properties: keys,
    order: descending ? 'desc' : 'asc',
  };
}

function searchOf(
  { on, label, backend }: NativeIndex,
  fields: NativeIndex['fields'],
): SearchSchema {
  return {
    on: ELEMENTS[on],
    ...(label !== null && { label }),
    ...searchFields(
      fields.map(({ name, mapping, parameters }) => [
        name,
        { ...parameters, ...(mapping && { mapping }) },
      ]),
    ),
    ...(backend && { backend }),
  };
}

/** The schema in the form that all engines share. Of an index it shows what queries use, and the rest as unfinished. */
export function toGraphSchema(native: NativeSchema): GraphSchema {
  const indexes = new Map<string, IndexSchema>();
  const search = new Map<string, SearchSchema>();
  const unfinished = new Map<string, NonNullable<GraphSchema['unfinished']>[string]>();
  function note(
    name: string,
    section: IndexSection,
    parts: { status: string }[],
    index: IndexSchema | SearchSchema,
  ): void {
    const disabled = parts.every(isDisabled);
    if (disabled || parts.some((part) => part.status !== 'ENABLED' && !isDisabled(part)))
      unfinished.set(name, { section, disabled, index });
  }

  for (const index of native.indexes.filter(({ fields }) => fields.length > 0)) {
    const { name, fields } = index;
    const enabled = fields.filter(({ status }) => status === 'ENABLED');
    if (index.mixed) {
      const written = fields.filter((one) => !isDisabled(one));
      if (enabled.length > 0) search.set(name, searchOf(index, enabled));
      note(name, 'search', fields, searchOf(index, written.length > 0 ? written : fields));
    } else {
      if (enabled.length > 0) indexes.set(name, compositeOf(index));
      note(name, 'indexes', fields, compositeOf(index));
    }
  }
  for (const index of native.relationIndexes) {
    if (index.status === 'ENABLED') indexes.set(index.name, localOf(index));
    note(index.name, 'indexes', [index], localOf(index));
  }

  const vertices = recordOf(native.vertexLabels, (label) => {
    const index = indexes.get(keyIndexOf(label.name));
    const key = index && isKey(keyIndexOf(label.name), index) ? index.properties : undefined;
    if (key) indexes.delete(keyIndexOf(label.name));
    const properties = [...new Set([...label.members, ...(key ?? [])])];
    return {
      ...(properties.length > 0 && { properties }),
      ...(key && { key }),
      ...(label.static && { static: true }),
      ...(label.partitioned && { partitioned: true }),
      ...modifiersOf(label),
    };
  });
  return {
    properties: recordOf(native.propertyKeys, propertyOf),
    vertices,
    edges: recordOf(native.edgeLabels, (label) => ({
      ...endsOf(label.connections.map(([from, to]) => ({ from, to }))),
      ...(label.members.length > 0 && { properties: label.members }),
      ...(label.multiplicity && { multiplicity: lower(label.multiplicity) }),
      ...(label.unidirected && { unidirected: true }),
      ...(label.signature && { signature: label.signature }),
      ...modifiersOf(label),
    })),
    indexes: Object.fromEntries(indexes),
    ...(search.size > 0 && { search: Object.fromEntries(search) }),
    ...(unfinished.size > 0 && { unfinished: Object.fromEntries(unfinished) }),
  };
}
