/** Schema elements as HugeGraph's routes take and give them. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { schemaName } from '../../contract/schema.ts';
import type {
  EdgeLabel,
  PropertyKey,
  SchemaDocument,
  SchemaElement,
  Section,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import { bodyOf, ignored, jsonObject, parseInput } from '../input.ts';
import type { Action } from '../input.ts';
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

/** A setting of HugeGraph's that is taken only at its default, since it would have no effect. */
function only(value: string | number, feature: string): z.ZodOptional {
  return z.literal(value, `must be ${value}: the built-in server has no ${feature}`).optional();
}

function absent(feature: string): z.ZodOptional {
  return z.never(`must be absent: the built-in server has no ${feature}`).optional();
}

const names = z.array(z.string()).max(1000).default([]);

const element = {
  id: ignored,
  status: ignored,
  name: schemaName,
  properties: names,
  user_data: jsonObject.default({}),
  check_exist: z.boolean().default(true),
};

const label = {
  ...element,
  index_labels: ignored,
  nullable_keys: names,
  enable_label_index: z.boolean().optional(),
  ttl: only(0, 'expiry'),
  ttl_start_time: absent('expiry'),
};

const propertyKeyBody = bodyOf({
  ...element,
  data_type: z
    .enum([
      'TEXT',
      'INT',
      'LONG',
      'FLOAT',
      'DOUBLE',
      'BOOLEAN',
      'DATE',
      'UUID',
      'BYTE',
      'BLOB',
      'OBJECT',
    ])
    .optional(),
  cardinality: z.enum(['SINGLE', 'LIST', 'SET']).optional(),
  aggregate_type: only('NONE', 'aggregates'),
  write_type: only('OLTP', 'OLAP properties'),
});

const vertexLabelBody = bodyOf({
  ...label,
  id_strategy: z
    .enum([
      'DEFAULT',
      'AUTOMATIC',
      'PRIMARY_KEY',
      'CUSTOMIZE_STRING',
      'CUSTOMIZE_NUMBER',
      'CUSTOMIZE_UUID',
    ])
    .default('DEFAULT'),
  primary_keys: names,
});

const edgeLabelBody = bodyOf({
  ...label,
  source_label: z.string().optional(),
  target_label: z.string().optional(),
  links: z.array(z.record(z.string(), z.string())).default([]),
  frequency: z.enum(['DEFAULT', 'SINGLE', 'MULTIPLE']).default('DEFAULT'),
  sort_keys: names,
  edgelabel_type: only('NORMAL', 'parent and sub labels'),
  parent_label: absent('parent and sub labels'),
});

/** What a body says: the fields that it gave, in their stored form. */
type Stated<E extends SchemaElement> = Partial<E> &
  Pick<VertexLabel, 'name' | 'properties' | 'nullable_keys' | 'user_data'> & {
    checkExist: boolean;
  };

function nonEmpty(list: string[]): string[] | undefined {
  return list.length ? list : undefined;
}

function readPropertyKey(body: unknown): Stated<PropertyKey> {
  const { name, user_data, properties, data_type, cardinality, check_exist } = parseInput(
    propertyKeyBody,
    body,
    'body',
  );
  if (properties.length) throw invalid('properties', 'must be empty: a property key has none');
  return {
    name,
    user_data,
    properties,
    nullable_keys: [],
    data_type,
    cardinality,
    checkExist: check_exist,
  };
}

function readLabel(
  given: z.output<z.ZodObject<typeof label>>,
): Stated<SchemaElement> & { enable_label_index?: boolean } {
  const { name, user_data, properties, nullable_keys, enable_label_index, check_exist } = given;
  return {
    name,
    user_data,
    properties,
    nullable_keys,
    enable_label_index,
    checkExist: check_exist,
  };
}

function readVertexLabel(body: unknown): Stated<VertexLabel> {
  const given = parseInput(vertexLabelBody, body, 'body');
  return {
    ...readLabel(given),
    id_strategy: given.id_strategy === 'DEFAULT' ? undefined : given.id_strategy,
    primary_keys: nonEmpty(given.primary_keys),
  };
}

function readEdgeLabel(body: unknown): Stated<EdgeLabel> {
  const given = parseInput(edgeLabelBody, body, 'body');
  const links = given.links.flatMap((link) => Object.entries(link));
  const { source_label = links[0]?.[0], target_label = links[0]?.[1] } = given;
  if (links.some(([from, to]) => from !== source_label || to !== target_label)) {
    throw invalid(
      'links',
      'must be one pair: a label of the built-in server has one source and one target',
    );
  }
  return {
    ...readLabel(given),
    source_label,
    target_label,
    frequency: given.frequency === 'DEFAULT' ? undefined : given.frequency,
    sort_keys: nonEmpty(given.sort_keys),
  };
}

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
