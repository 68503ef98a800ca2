import { isDeepStrictEqual } from 'node:util';
import { ANY_LABEL, own, propertyShape } from '../../../contract/schema/schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  IndexSchema,
  SchemaSection,
  SearchSchema,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { EngineError } from '../../engine.ts';
import { toGraphSchema } from './from-native.ts';
import { CLASSES, keyIndexOf, MAPPINGS } from './native-schema.ts';
import type { NativeIndex, NativeSchema } from './native-schema.ts';

type IndexWrite = Omit<NativeIndex, 'fields'> & {
  kind: 'index';
  fields: { name: string; mapping: string | null }[];
};

/** One step of write-schema.groovy. `field` names it in a refusal. */
export type SchemaWrite = { field: string; name: string } & (
  | { kind: 'property'; type: string; cardinality: string }
  | { kind: 'vertex' | 'edge'; members: string[]; connection?: [string, string] }
  | IndexWrite
);

interface SchemaPlan {
  writes: SchemaWrite[];
  /** The indexes that must end ENABLED, whether they are written now or were left unfinished. */
  indexes: string[];
}

type AskedIndex = IndexWrite & { field: string };

function refuse(field: string, rule: string): never {
  throw new EngineError('refused', `${field}: ${rule}`);
}

function checkLabel(field: string, label: VertexSchema | EdgeSchema): void {
  if (label.required?.length) refuse(`${field}.required`, 'JanusGraph cannot require a property');
  if ('id' in label && label.id !== 'auto') {
    const cure = 'set graph.set-vertex-id in config, and graph.allow-custom-vid-types for strings';
    refuse(`${field}.id`, `JanusGraph chooses how ids are made for a whole graph: ${cure}`);
  }
  if (!('from' in label)) return;
  if (label.key?.length)
    refuse(`${field}.key`, 'JanusGraph tells parallel edges apart by id alone');
  if ((label.from === ANY_LABEL) !== (label.to === ANY_LABEL))
    refuse(field, `in JanusGraph both ends are a label, or both are ${ANY_LABEL}`);
}

function composite(field: string, name: string, index: IndexSchema, onEdges: boolean): AskedIndex {
  if (index.kind !== 'secondary' && index.kind !== 'unique')
    refuse(
      `${field}.kind`,
      `JanusGraph has no ${index.kind} index in its storage. Use schema.search`,
    );
  return {
    kind: 'index',
    field,
    name,
    on: onEdges ? 'EDGE' : 'VERTEX',
    label: index.on === ANY_LABEL ? null : index.on,
    mixed: false,
    unique: index.kind === 'unique',
    fields: index.properties.map((property) => ({ name: property, mapping: null })),
  };
}

function mixed(field: string, name: string, index: SearchSchema): AskedIndex {
  const fields = index.properties.map((property) => {
    const mapping = own(index.mappings, property);
    return { name: property, mapping: mapping ? MAPPINGS[mapping] : null };
  });
  const on = index.on === 'vertices' ? 'VERTEX' : 'EDGE';
  const label = index.label ?? null;
  return { kind: 'index', field, name, on, label, mixed: true, unique: false, fields };
}

/** What must be written of an index, given the one of that name that the graph may have. */
function lackOf(
  asked: AskedIndex,
  existing: Pick<IndexWrite, 'name' | 'mixed'>[],
  was?: NativeIndex,
): AskedIndex[] {
  const { field, name } = asked;
  if (!was) {
    if (asked.mixed && !/^[\w.-]+$/.test(name))
      refuse(
        field,
        'the name becomes that of an index in OpenSearch, so it can hold only letters, digits, _, . and -',
      );
    const sameCase = (other: string): string => (asked.mixed ? other.toLowerCase() : other);
    const twin = existing.find(
      (other) => other.name === name || (other.mixed && sameCase(other.name) === sameCase(name)),
    );
    if (twin) refuse(field, `in JanusGraph it would be the same index as "${twin.name}"`);
    return [asked];
  }
  const added = asked.fields.filter((one) => !was.fields.some((had) => had.name === one.name));
  const kept = was.fields.every((had) => {
    const now = asked.fields.find((one) => one.name === had.name);
    const mapping = had.mapping === 'PREFIX_TREE' ? MAPPINGS.shape : had.mapping;
    return now ? (now.mapping ?? 'DEFAULT') === (mapping ?? 'DEFAULT') : had.status !== 'ENABLED';
  });
  const alike = (['on', 'label', 'mixed', 'unique'] as const).every(
    (part) => was[part] === asked[part],
  );
  if (!alike || !kept || (added.length > 0 && !was.mixed))
    refuse(
      field,
      `JanusGraph has another index named "${name}". Only a mixed index can change, by gaining properties`,
    );
  return added.length > 0 ? [{ ...asked, fields: added }] : [];
}

/** The writes that add to `native` what it lacks of `wanted`, in an order that works. */
export function planSchema(native: NativeSchema, wanted: GraphSchema): SchemaPlan {
  const current = toGraphSchema(native);
  // What is there already may be more than can be asked for, and is not judged again.
  const changed = <S extends SchemaSection>(
    section: S,
  ): [string, NonNullable<GraphSchema[S]>[string], string][] =>
    Object.entries(wanted[section] ?? {})
      .filter(
        ([name, element]) => !isDeepStrictEqual(own<unknown>(current[section], name), element),
      )
      .map(([name, element]) => [
        name,
        element as NonNullable<GraphSchema[S]>[string],
        `schema.${section}.${name}`,
      ]);
  const writes: SchemaWrite[] = [];
  const indexes: AskedIndex[] = [];

  for (const [name, property, field] of changed('properties')) {
    const [shape, was] = [propertyShape(property), own(current.properties, name)];
    const [type, cardinality] = [CLASSES[shape.type], shape.cardinality.toUpperCase()];
    if (!was) writes.push({ kind: 'property', field, name, type, cardinality });
    else if (!isDeepStrictEqual(propertyShape(was), shape))
      refuse(field, 'exists with another type, which cannot change');
  }
  const lacking = (asked: VertexSchema, was: VertexSchema | undefined): string[] =>
    (asked.properties ?? []).filter((property) => !was?.properties?.includes(property));
  for (const [name, vertex, field] of changed('vertices')) {
    checkLabel(field, vertex);
    const was = own(current.vertices, name);
    const members = lacking(vertex, was);
    if (!was || members.length > 0) writes.push({ kind: 'vertex', field, name, members });
    if (!vertex.key?.length) continue;
    const key = { on: name, kind: 'unique' as const, properties: vertex.key };
    indexes.push(composite(`${field}.key`, keyIndexOf(name), key, false));
  }
  for (const [name, edge, field] of changed('edges')) {
    const was = own(current.edges, name);
    if (!was) checkLabel(field, edge);
    const members = lacking(edge, was);
    const connects = !was && edge.from !== ANY_LABEL;
    const connection = connects ? { connection: [edge.from, edge.to] as [string, string] } : {};
    if (!was || members.length > 0)
      writes.push({ kind: 'edge', field, name, members, ...connection });
  }
  for (const [name, index, field] of changed('indexes')) {
    const onEdges = Boolean(own(wanted.edges, index.on) ?? own(current.edges, index.on));
    indexes.push(composite(field, name, index, onEdges));
  }
  for (const [name, index, field] of changed('search')) indexes.push(mixed(field, name, index));
  const dropped = Object.keys(current.search ?? {}).find(
    (name) => wanted.search && !own(wanted.search, name),
  );
  if (dropped !== undefined) {
    const cure = "use JanusGraph's DISABLE_INDEX, DISCARD_INDEX and DROP_INDEX";
    refuse(`schema.search.${dropped}`, `Graphwarden does not drop a mixed index: ${cure}`);
  }

  indexes.forEach((asked, place) => {
    const earlier = indexes.slice(0, place);
    const was = earlier.some(({ name }) => name === asked.name)
      ? undefined
      : native.indexes.find(({ name }) => name === asked.name);
    writes.push(...lackOf(asked, [...native.indexes, ...earlier], was));
  });
  return { writes, indexes: indexes.map(({ name }) => name) };
}
