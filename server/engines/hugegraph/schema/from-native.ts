import { formatDuration } from '../../../contract/duration.ts';
import { cardinality, dataType, endsOf } from '../../../contract/schema/schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  IndexSchema,
  PropertySchema,
  PropertyShape,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { withoutMarkers } from './markers.ts';
import type { Kind, NativeElement, NativeSchema } from './native-schema.ts';
import { isDisabled } from './native-schema.ts';

type Native<K extends Kind> = NativeSchema[K][number];

const CUSTOM_IDS: Record<string, VertexSchema['id']> = {
  CUSTOMIZE_STRING: 'string',
  CUSTOMIZE_NUMBER: 'number',
  CUSTOMIZE_UUID: 'uuid',
};

/** The schema in the form that all engines share. */
export function fromNative(native: NativeSchema): GraphSchema {
  const { propertykeys, vertexlabels, edgelabels, indexlabels } = withoutMarkers(native);
  // HugeGraph keeps an index of its own for a property that holds the results of computations.
  const indexes = indexlabels.filter(({ name }) => !name.startsWith('*olap'));
  const unfinished = indexes.filter(({ status }) => status !== 'CREATED');
  return {
    properties: byName(propertykeys, property),
    vertices: byName(vertexlabels, vertex),
    edges: byName(edgelabels, edge),
    indexes: byName(
      indexes.filter(({ status }) => status === 'CREATED'),
      index,
    ),
    ...(unfinished.length > 0 && {
      unfinished: byName(unfinished, (one) => ({
        section: 'indexes' as const,
        disabled: isDisabled(one),
        index: index(one),
      })),
    }),
  };
}

function byName<E extends { name: string }, T>(
  elements: E[],
  convert: (element: E) => T,
): Record<string, T> {
  const sorted = elements.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return Object.fromEntries(sorted.map((element) => [element.name, convert(element)]));
}

function userDataOf({ user_data }: NativeElement): Pick<IndexSchema, 'userData'> {
  const entries = Object.entries(user_data).filter(([name]) => name !== '~create_time');
  return entries.length > 0 ? { userData: Object.fromEntries(entries) } : {};
}

function property(key: Native<'propertykeys'>): PropertySchema {
  const type = dataType.catch('object').parse(key.data_type.toLowerCase());
  const count = cardinality.catch('single').parse(key.cardinality.toLowerCase());
  const aggregate = key.aggregate_type?.toLowerCase() as PropertyShape['aggregate'];
  const olap = key.write_type?.toLowerCase().split('olap_')[1] as PropertyShape['olap'];
  const more = {
    ...(aggregate && aggregate !== 'none' && { aggregate }),
    ...(olap && { olap }),
    ...userDataOf(key),
  };
  return count === 'single' && !Object.keys(more).length
    ? type
    : { type, cardinality: count, ...more };
}

function members(
  label: Native<'vertexlabels' | 'edgelabels'>,
  key: string[],
): Omit<VertexSchema, 'id'> {
  const properties = label.properties.toSorted();
  const required = properties.filter(
    (name) => !label.nullable_keys.includes(name) && !key.includes(name),
  );
  return {
    properties,
    ...(key.length > 0 && { key }),
    ...(required.length > 0 && { required }),
    ...(label.ttl && { ttl: formatDuration(label.ttl) }),
    ...(label.ttl_start_time && { ttlFrom: label.ttl_start_time }),
    ...(label.enable_label_index === false && { labelIndex: false }),
    ...userDataOf(label),
  };
}

function vertex(label: Native<'vertexlabels'>): VertexSchema {
  const id = CUSTOM_IDS[label.id_strategy];
  return { ...members(label, label.primary_keys), ...(id && { id }) };
}

function edge(label: Native<'edgelabels'>): EdgeSchema {
  const links = label.links.flatMap((pair) =>
    Object.entries(pair).map(([from, to]) => ({ from, to })),
  );
  if (label.edgelabel_type === 'PARENT') return { ...endsOf(links), isParent: true };
  const ends =
    links.length > 0
      ? endsOf(links)
      : { from: label.source_label ?? '', to: label.target_label ?? '' };
  return {
    ...ends,
    ...members(label, label.sort_keys),
    ...(label.parent_label && { parent: label.parent_label }),
  };
}

function index(label: Native<'indexlabels'>): IndexSchema {
  // A range index is named for its number type: RANGE_INT, RANGE_DOUBLE.
  const kind = label.index_type.toLowerCase().replace(/_.*/, '') as IndexSchema['kind'];
  return { on: label.base_value, kind, properties: label.fields, ...userDataOf(label) };
}
