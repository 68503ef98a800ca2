/** What HugeGraph's routes do to schema elements, and how they show them. */
import { isDeepStrictEqual } from 'node:util';
import type {
  EdgeLabel,
  SchemaDocument,
  SchemaElement,
  Section,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import type { Action } from '../input.ts';
import { readEdgeLabel, readPropertyKey, readVertexLabel } from './bodies.ts';
import type { Stated } from './bodies.ts';
import {
  addEdgeLabel,
  addPropertyKey,
  addVertexLabel,
  amendElement,
  existed,
  findElement,
  getElement,
} from './edit.ts';
import type { Definition, ElementOf } from './edit.ts';

function defineLabel(
  stated: Stated<VertexLabel> | Stated<EdgeLabel>,
): Omit<Definition<VertexLabel>, 'id_strategy' | 'primary_keys'> {
  const { name, properties, nullable_keys, enable_label_index = true, user_data } = stated;
  return { name, properties, nullable_keys, enable_label_index, user_data };
}

interface Form<E extends SchemaElement> {
  read(body: unknown): Stated<E>;
  /** Fills in the defaults, and adds it. */
  add(draft: SchemaDocument, stated: Stated<E>): E;
  /** The fields that HugeGraph gives and that are not stored. */
  rest(element: E): object;
}

const LABEL_REST = { index_labels: [], status: 'CREATED', ttl: 0 };

const FORMS: { [S in Section]: Form<ElementOf<S>> } = {
  propertykeys: {
    read: readPropertyKey,
    add: (draft, { name, data_type = 'TEXT', cardinality = 'SINGLE', user_data }) =>
      addPropertyKey(draft, { name, data_type, cardinality, user_data }),
    rest: () => ({ aggregate_type: 'NONE', write_type: 'OLTP', properties: [], status: 'CREATED' }),
  },
  vertexlabels: {
    read: readVertexLabel,
    add(draft, stated) {
      const { primary_keys = [], id_strategy = primary_keys.length ? 'PRIMARY_KEY' : 'AUTOMATIC' } =
        stated;
      return addVertexLabel(draft, { ...defineLabel(stated), id_strategy, primary_keys });
    },
    rest: () => LABEL_REST,
  },
  edgelabels: {
    read: readEdgeLabel,
    add(draft, stated) {
      const { source_label, target_label, frequency = 'SINGLE', sort_keys = [] } = stated;
      if (source_label === undefined) throw invalid('source_label', 'is required');
      if (target_label === undefined) throw invalid('target_label', 'is required');
      return addEdgeLabel(draft, {
        ...defineLabel(stated),
        source_label,
        target_label,
        frequency,
        sort_keys,
      });
    },
    rest: (edge) => ({
      ...LABEL_REST,
      edgelabel_type: 'NORMAL',
      links: [{ [edge.source_label]: edge.target_label }],
    }),
  },
};

export function showElement<S extends Section>(section: S, shown: ElementOf<S>): object {
  return { ...shown, ...FORMS[section].rest(shown) };
}

/** What an element is, leaving out its id, its user data and the order of lists that are sets. */
function essence(of: ElementOf<Section>): object {
  const sets = 'properties' in of && {
    properties: new Set(of.properties),
    nullable_keys: new Set(of.nullable_keys),
  };
  return { ...of, ...sets, id: 0, user_data: null };
}

/** With `check_exist: false`, an element that exists just as it is asked for is no error. */
export function createFromBody<S extends Section>(
  draft: SchemaDocument,
  section: S,
  body: unknown,
): ElementOf<S> {
  const form = FORMS[section];
  const stated = form.read(body);
  const existing = findElement(draft, section, stated.name);
  if (!existing) return form.add(draft, stated);
  if (stated.checkExist) throw existed(section, stated.name);
  const asked = form.add({ ...structuredClone(draft), [section]: [] }, stated);
  if (!isDeepStrictEqual(essence(asked), essence(existing))) throw existed(section, stated.name);
  return existing;
}

export function amendFromBody<S extends Section>(
  draft: SchemaDocument,
  target: { section: S; name: string; action: Action },
  body: unknown,
): ElementOf<S> {
  const stated = FORMS[target.section].read(body);
  const existing = new Map(Object.entries(getElement(draft, target.section, target.name)));
  const amendable = ['properties', 'nullable_keys', 'user_data'];
  for (const [field, value] of Object.entries<unknown>(stated)) {
    if (value === undefined || amendable.includes(field) || !existing.has(field)) continue;
    // Java clients send a property key's defaults with every append.
    if (
      (field === 'data_type' && value === 'TEXT') ||
      (field === 'cardinality' && value === 'SINGLE')
    )
      continue;
    if (!isDeepStrictEqual(value, existing.get(field)))
      throw invalid(field, 'cannot change once it exists');
  }
  return amendElement(draft, target, stated);
}
