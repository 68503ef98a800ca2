import type {
  Cardinality,
  DataType,
  GraphSchema,
  SearchSchema,
} from '../../contract/schema/schema.ts';
import type { IndexSettings } from '../../contract/schema/spec.ts';
import type { DefinedIndex } from '../index-work/catalog.ts';

/** A graph's schema as it is stored. Fields have the names that HugeGraph's routes give them. */
export interface SchemaDocument extends SchemaLists {
  /** Ids are never used again, so a label made again shares nothing with the one before. */
  lastIds: Record<Section, number>;
  /** What the create chose for its search indexes. */
  indexing?: IndexSettings;
  searchindexes?: DefinedIndex[];
}

export interface SchemaLists {
  propertykeys: PropertyKey[];
  vertexlabels: VertexLabel[];
  edgelabels: EdgeLabel[];
}
export type Section = keyof SchemaLists;

export interface SchemaElement {
  id: number;
  name: string;
  user_data: Record<string, unknown>;
}

export interface PropertyKey extends SchemaElement {
  data_type: Uppercase<DataType>;
  cardinality: Uppercase<Cardinality>;
}

/** A type or a cardinality as it is stored. */
export function upper<T extends string>(word: T): Uppercase<T> {
  return word.toUpperCase() as Uppercase<T>;
}

export interface Label extends SchemaElement {
  properties: string[];
  nullable_keys: string[];
  enable_label_index: boolean;
}

export const ID_STRATEGIES = {
  auto: 'AUTOMATIC',
  string: 'CUSTOMIZE_STRING',
  number: 'CUSTOMIZE_NUMBER',
  uuid: 'CUSTOMIZE_UUID',
} as const;

export interface VertexLabel extends Label {
  id_strategy: 'PRIMARY_KEY' | (typeof ID_STRATEGIES)[keyof typeof ID_STRATEGIES];
  primary_keys: string[];
}

export interface EdgeLabel extends Label {
  source_label: string;
  target_label: string;
  frequency: 'SINGLE' | 'MULTIPLE';
  sort_keys: string[];
}

export function emptySchema(): SchemaDocument {
  return {
    propertykeys: [],
    vertexlabels: [],
    edgelabels: [],
    lastIds: { propertykeys: 0, vertexlabels: 0, edgelabels: 0 },
  };
}

/** The properties that an element's id is made of. */
export function keysOf(label: VertexLabel | EdgeLabel): string[] {
  return 'primary_keys' in label ? label.primary_keys : label.sort_keys;
}

function byName<E extends SchemaElement, T>(elements: E[], form: (of: E) => T): Record<string, T> {
  return Object.fromEntries(elements.map((element) => [element.name, form(element)]));
}

function members(label: VertexLabel | EdgeLabel): Record<string, string[]> {
  const key = keysOf(label);
  const required = label.properties.filter(
    (name) => !label.nullable_keys.includes(name) && !key.includes(name),
  );
  const lists = Object.entries({ properties: label.properties, key, required });
  return Object.fromEntries(lists.filter(([, names]) => names.length > 0));
}

/** A search index as the schema's route shows it. */
export type ShownIndex = SearchSchema & { name: string };

/** Nothing for a graph that has no search index, whose schema then reads as HugeGraph's does. */
export function showIndexes({ searchindexes }: SchemaDocument): { searchindexes?: ShownIndex[] } {
  if (!searchindexes?.length) return {};
  return {
    searchindexes: searchindexes.map(({ name, definition: { on, label, properties } }) => ({
      name,
      on,
      ...(label !== undefined && { label }),
      properties,
    })),
  };
}

/** The schema in the form that all engines share. */
export function toGraphSchema(lists: SchemaLists, searchindexes?: ShownIndex[]): GraphSchema {
  const chosenIds = ['string', 'number', 'uuid'] as const;
  return {
    properties: byName(lists.propertykeys, (key) => {
      const type = key.data_type.toLowerCase() as DataType;
      const cardinality = key.cardinality.toLowerCase() as Cardinality;
      return cardinality === 'single' ? type : { type, cardinality };
    }),
    vertices: byName(lists.vertexlabels, (label) => {
      const id = chosenIds.find((kind) => ID_STRATEGIES[kind] === label.id_strategy);
      return { ...members(label), ...(id && { id }) };
    }),
    edges: byName(lists.edgelabels, (label) => ({
      from: label.source_label,
      to: label.target_label,
      ...members(label),
    })),
    ...(searchindexes && {
      search: Object.fromEntries(searchindexes.map(({ name, ...index }) => [name, index])),
    }),
  };
}
