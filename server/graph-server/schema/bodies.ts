/** The bodies of HugeGraph's schema routes. */
import { z } from 'zod';
import { cardinality, dataType, schemaName } from '../../contract/schema/schema.ts';
import { upper } from '../../store/graph-data/schema-document.ts';
import type {
  EdgeLabel,
  PropertyKey,
  SchemaElement,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import { bodyOf, ignored, jsonObject, parseInput } from '../input.ts';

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
  data_type: z.enum(dataType.options.map(upper)).optional(),
  cardinality: z.enum(cardinality.options.map(upper)).optional(),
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
export type Stated<E extends SchemaElement> = Partial<E> &
  Pick<VertexLabel, 'name' | 'properties' | 'nullable_keys' | 'user_data'> & {
    checkExist: boolean;
  };

function nonEmpty(list: string[]): string[] | undefined {
  return list.length ? list : undefined;
}

export function readPropertyKey(body: unknown): Stated<PropertyKey> {
  const given = parseInput(propertyKeyBody, body, 'body');
  const { name, user_data, properties, data_type, check_exist } = given;
  if (properties.length) throw invalid('properties', 'must be empty: a property key has none');
  return {
    name,
    user_data,
    properties,
    nullable_keys: [],
    data_type,
    cardinality: given.cardinality,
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

export function readVertexLabel(body: unknown): Stated<VertexLabel> {
  const given = parseInput(vertexLabelBody, body, 'body');
  return {
    ...readLabel(given),
    id_strategy: given.id_strategy === 'DEFAULT' ? undefined : given.id_strategy,
    primary_keys: nonEmpty(given.primary_keys),
  };
}

export function readEdgeLabel(body: unknown): Stated<EdgeLabel> {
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
