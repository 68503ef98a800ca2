import { own, propertyShape } from '../../../contract/schema/schema.ts';
import { beyondBasics } from '../../../contract/schema/basics.ts';
import { mergeSchema } from '../../../contract/schema/merge.ts';
import type {
  EdgeSchema,
  GraphSchema,
  SchemaSection,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { EngineError } from '../../engine.ts';
import { isMarker } from './markers.ts';
import type { Kind } from './native-schema.ts';

export const KIND_OF_SECTION = {
  properties: 'propertykeys',
  vertices: 'vertexlabels',
  edges: 'edgelabels',
  indexes: 'indexlabels',
} as const satisfies Partial<Record<SchemaSection, Kind>>;

/** The sections that HugeGraph has, each after those that it refers to. */
export type NativeSection = keyof typeof KIND_OF_SECTION;
export const NATIVE_SECTIONS = Object.keys(KIND_OF_SECTION) as NativeSection[];

export const NO_SEARCH =
  'HugeGraph keeps its indexes in its own storage. Use schema.indexes, with the kind search.';

export interface SchemaWrite {
  section: NativeSection;
  action: 'create' | 'append';
  body: { name: string } & Record<string, unknown>;
}

/** The native writes that add to `current` what it lacks of `wanted`, in an order that works. */
export function schemaWrites(current: GraphSchema, wanted: GraphSchema): SchemaWrite[] {
  const [search] = Object.keys(wanted.search ?? {});
  if (search !== undefined)
    throw new EngineError('refused', `schema.search.${search}: ${NO_SEARCH}`);
  const [beyond] = beyondBasics(wanted, 'HugeGraph');
  if (beyond) throw new EngineError('refused', `${beyond.field}: ${beyond.rule}`);
  // What is there already may be more than the neutral form can say, and is not judged again.
  const lacking = <T>(
    has: Record<string, T> | undefined,
    wants: Record<string, T> = {},
  ): Record<string, T> =>
    Object.fromEntries(
      Object.entries(wants).filter(
        ([name, value]) => JSON.stringify(own(has, name)) !== JSON.stringify(value),
      ),
    );
  const patch = {
    properties: lacking(current.properties, wanted.properties),
    vertices: lacking(current.vertices, wanted.vertices),
    edges: lacking(current.edges, wanted.edges),
    indexes: lacking(current.indexes, wanted.indexes),
  };
  const [conflict] = mergeSchema(current, patch).errors;
  if (conflict) throw new EngineError('refused', `${conflict.field} ${conflict.rule}`);

  const writes: SchemaWrite[] = [];
  const create = (section: NativeSection, name: string, fields: object): void => {
    checkName(section, name);
    writes.push({ section, action: 'create', body: { name, ...fields } });
  };
  const label = (
    section: 'vertices' | 'edges',
    name: string,
    asked: VertexSchema,
    fields: object,
  ): void => {
    const existing = own<VertexSchema>(current[section], name);
    if (!existing) return create(section, name, { ...memberFields(asked), ...fields });
    const added = (asked.properties ?? []).filter(
      (property) => !existing.properties?.includes(property),
    );
    if (added.length === 0) return;
    writes.push({
      section,
      action: 'append',
      body: { name, properties: added, nullable_keys: added },
    });
  };

  for (const [name, property] of Object.entries(patch.properties)) {
    if (own(current.properties, name)) continue;
    const { type, cardinality } = propertyShape(property);
    create('properties', name, {
      data_type: type.toUpperCase(),
      cardinality: cardinality.toUpperCase(),
    });
  }
  for (const [name, vertex] of Object.entries(patch.vertices))
    label('vertices', name, vertex, idFields(vertex));
  for (const [name, edge] of Object.entries(patch.edges))
    label('edges', name, edge, linkFields(edge));
  for (const [name, index] of Object.entries(patch.indexes)) {
    if (own(current.indexes, name)) continue;
    create('indexes', name, {
      base_type:
        (own(current.edges, index.on) ?? own(wanted.edges, index.on))
          ? 'EDGE_LABEL'
          : 'VERTEX_LABEL',
      base_value: index.on,
      index_type: index.kind.toUpperCase(),
      fields: index.properties,
      // A label that is made now has nothing to index, which saves a task.
      rebuild: Boolean(own(current.vertices, index.on) ?? own(current.edges, index.on)),
    });
  }
  return writes;
}

/** Groups writes that do not depend on each other. Each index rewrites its label, so it goes alone. */
export function inStages(writes: SchemaWrite[]): SchemaWrite[][] {
  return NATIVE_SECTIONS.flatMap((section) => {
    const stage = writes.filter((write) => write.section === section);
    return section === 'indexes' ? stage.map((write) => [write]) : [stage];
  });
}

function checkName(section: NativeSection, name: string): void {
  const refuse = (rule: string): EngineError =>
    new EngineError('refused', `schema.${section}.${name}: ${rule}`);
  // HugeGraph takes the last three, but no route could then name the element to change or delete it.
  if (/[#>:!/\\]|^\.\.?$/.test(name))
    throw refuse('a name in HugeGraph cannot hold # > : ! / or \\, or be . or ..');
  if (isMarker({ name })) throw refuse("this form of name is kept for Graphwarden's markers");
}

function memberFields({ properties = [], key = [], required = [] }: VertexSchema): object {
  return {
    properties,
    nullable_keys: properties.filter((name) => !key.includes(name) && !required.includes(name)),
  };
}

function idFields({ key = [], id = 'auto' }: VertexSchema): object {
  if (key.length > 0) return { id_strategy: 'PRIMARY_KEY', primary_keys: key };
  return { id_strategy: id === 'auto' ? 'AUTOMATIC' : `CUSTOMIZE_${id.toUpperCase()}` };
}

function linkFields({ from, to, key = [] }: EdgeSchema): object {
  return {
    source_label: from,
    target_label: to,
    frequency: key.length > 0 ? 'MULTIPLE' : 'SINGLE',
    sort_keys: key,
  };
}
