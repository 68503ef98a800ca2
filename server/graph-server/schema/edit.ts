/** The rules of a schema change. Each function edits a draft, which is thrown away if one refuses. */
import { keysOf } from '../../store/graph-data/schema-document.ts';
import type {
  EdgeLabel,
  Label,
  PropertyKey,
  SchemaDocument,
  SchemaElement,
  Section,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { ApiError, invalid } from '../errors.ts';
import type { Action } from '../input.ts';

export type ElementOf<S extends Section> = SchemaDocument[S][number];
export type Definition<E extends SchemaElement> = Omit<E, 'id'>;

const NOUNS = {
  propertykeys: 'property key',
  vertexlabels: 'vertex label',
  edgelabels: 'edge label',
};

export function findElement<S extends Section>(
  schema: SchemaDocument,
  section: S,
  name: string,
): ElementOf<S> | undefined {
  const elements: ElementOf<S>[] = schema[section];
  return elements.find((element) => element.name === name);
}

export function getElement<S extends Section>(
  schema: SchemaDocument,
  section: S,
  name: string,
): ElementOf<S> {
  const element = findElement(schema, section, name);
  if (!element)
    throw new ApiError('notFound', `${NOUNS[section]} with name '${name}' does not exist`);
  return element;
}

export function existed(section: Section, name: string): ApiError {
  return new ApiError('existed', `The ${NOUNS[section]} '${name}' has existed`);
}

function add<S extends Section>(
  draft: SchemaDocument,
  section: S,
  definition: Definition<ElementOf<S>>,
): ElementOf<S> {
  const { name } = definition;
  const rivals: Section[] = section === 'propertykeys' ? [section] : ['vertexlabels', 'edgelabels'];
  const taken = rivals.find((rival) => findElement(draft, rival, name));
  if (taken) throw existed(taken, name);
  const element = { id: ++draft.lastIds[section], ...definition } as ElementOf<S>;
  const elements: ElementOf<S>[] = draft[section];
  elements.push(element);
  return element;
}

function checkLabel(
  draft: SchemaDocument,
  label: Definition<Label>,
  keys: string[],
  keyField: string,
): void {
  const lists = {
    properties: label.properties,
    nullable_keys: label.nullable_keys,
    [keyField]: keys,
  };
  const members = new Set(label.properties);
  for (const [field, names] of Object.entries(lists)) {
    const seen = new Set<string>();
    for (const name of names) {
      if (seen.has(name)) throw invalid(field, `has '${name}' twice`);
      seen.add(name);
      if (!members.has(name))
        throw invalid(field, `has '${name}', which is not among the label's properties`);
    }
  }
  for (const name of label.properties) {
    const key = findElement(draft, 'propertykeys', name);
    if (!key) throw invalid('properties', `Undefined property key: '${name}'`);
    if (!keys.includes(name)) continue;
    if (label.nullable_keys.includes(name))
      throw invalid('nullable_keys', `has '${name}', which is part of the id`);
    if (key.cardinality !== 'SINGLE' || key.data_type === 'OBJECT') {
      throw invalid(
        keyField,
        `has '${name}', but a list, a set or an object cannot be part of an id`,
      );
    }
  }
}

export function addPropertyKey(draft: SchemaDocument, key: Definition<PropertyKey>): PropertyKey {
  return add(draft, 'propertykeys', key);
}

export function addVertexLabel(draft: SchemaDocument, label: Definition<VertexLabel>): VertexLabel {
  const keyed = label.id_strategy === 'PRIMARY_KEY';
  if (keyed !== label.primary_keys.length > 0) {
    throw invalid(
      'primary_keys',
      `must ${keyed ? 'not ' : ''}be empty when id_strategy is ${label.id_strategy}`,
    );
  }
  checkLabel(draft, label, label.primary_keys, 'primary_keys');
  return add(draft, 'vertexlabels', label);
}

export function addEdgeLabel(draft: SchemaDocument, label: Definition<EdgeLabel>): EdgeLabel {
  for (const end of ['source_label', 'target_label'] as const) {
    if (!findElement(draft, 'vertexlabels', label[end]))
      throw invalid(end, `Undefined vertex label: '${label[end]}'`);
  }
  const multiple = label.frequency === 'MULTIPLE';
  if (multiple !== label.sort_keys.length > 0) {
    throw invalid(
      'sort_keys',
      `must ${multiple ? 'not ' : ''}be empty when frequency is ${label.frequency}`,
    );
  }
  checkLabel(draft, label, label.sort_keys, 'sort_keys');
  return add(draft, 'edgelabels', label);
}

export type Amendment = Pick<Label, 'properties' | 'nullable_keys' | 'user_data'>;

/** A label may gain nullable properties, and any element may gain or lose user data. */
export function amendElement<S extends Section>(
  draft: SchemaDocument,
  { section, name, action }: { section: S; name: string; action: Action },
  amendment: Amendment,
): ElementOf<S> {
  const element = getElement(draft, section, name);
  const target: ElementOf<Section> = element;
  if (action === 'append' && 'properties' in target) extendLabel(draft, target, amendment);
  else {
    for (const field of ['properties', 'nullable_keys'] as const) {
      if (amendment[field].length)
        throw invalid(
          field,
          `must be empty: only user_data of a ${NOUNS[section]} can be changed by ${action}`,
        );
    }
  }
  element.user_data =
    action === 'append'
      ? { ...element.user_data, ...amendment.user_data }
      : Object.fromEntries(
          Object.entries(element.user_data).filter(
            ([key]) => !Object.hasOwn(amendment.user_data, key),
          ),
        );
  return element;
}

function extendLabel(draft: SchemaDocument, label: VertexLabel | EdgeLabel, more: Amendment): void {
  const had = new Set(label.properties);
  label.properties = [...new Set([...label.properties, ...more.properties])];
  label.nullable_keys = [...new Set([...label.nullable_keys, ...more.nullable_keys])];
  checkLabel(draft, label, keysOf(label), 'keys');
  const required = more.properties.find(
    (name) => !had.has(name) && !label.nullable_keys.includes(name),
  );
  if (required !== undefined) {
    throw invalid(
      'nullable_keys',
      `must have the new property '${required}', which existing elements lack`,
    );
  }
}

function labelUsing(schema: SchemaDocument, section: Section, name: string): Label | undefined {
  if (section === 'edgelabels') return undefined;
  if (section === 'vertexlabels') {
    return schema.edgelabels.find(
      (label) => label.source_label === name || label.target_label === name,
    );
  }
  return [...schema.vertexlabels, ...schema.edgelabels].find((label) =>
    label.properties.includes(name),
  );
}

export function removeElement(
  draft: SchemaDocument,
  section: Section,
  name: string,
): SchemaElement {
  const element = getElement(draft, section, name);
  const label = labelUsing(draft, section, name);
  const index = draft.searchindexes?.find(({ definition }) =>
    section === 'propertykeys' ? definition.properties.includes(name) : definition.label === name,
  );
  const user = label ? `label '${label.name}'` : index && `search index '${index.name}'`;
  if (user) {
    throw new ApiError(
      'invalid',
      `Not allowed to remove ${NOUNS[section]} '${name}' because the ${user} still uses it`,
    );
  }
  const elements: SchemaElement[] = draft[section];
  elements.splice(elements.indexOf(element), 1);
  return element;
}
