import { parseDuration } from '../../../contract/duration.ts';
import { compare } from '../../../contract/schema/compare.ts';
import { refusalsOf } from '../../../contract/schema/dialect.ts';
import { own } from '../../../contract/schema/schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  IndexSchema,
  PropertyShape,
  SchemaSection,
  VertexSchema,
} from '../../../contract/schema/schema.ts';
import { asDeclared, fieldsIn, same } from '../../../contract/schema/tidy.ts';
import type { Fields } from '../../../contract/schema/tidy.ts';
import { EngineError } from '../../engine.ts';
import { dialect } from '../dialect.ts';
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

export interface SchemaWrite {
  section: NativeSection;
  /** `define` leaves an index unfinished. */
  action: 'create' | 'append' | 'eliminate' | 'define';
  body: { name: string } & Fields;
}

function refuse(field: string, rule: string): never {
  throw new EngineError('refused', `${field}: ${rule}`);
}

/** The native writes that add to `shown` what it lacks of `wanted`. */
export function schemaWrites(shown: GraphSchema, wanted: GraphSchema): SchemaWrite[] {
  const current = asDeclared(shown);
  const whole = Object.fromEntries(
    NATIVE_SECTIONS.map((one) => [one, { ...current[one], ...wanted[one] }]),
  );
  const [lacking] = refusalsOf(dialect, current, { ...wanted, ...whole });
  if (lacking) refuse(lacking.field, lacking.rule);

  return NATIVE_SECTIONS.flatMap((section) =>
    Object.keys(wanted[section] ?? {}).flatMap((name): SchemaWrite[] => {
      const at = `schema.${section}.${name}`;
      const [fields = {}, was] = [wanted, current].map((schema) => fieldsIn(schema, section, name));
      if (was) {
        const { changes, refusals } = compare(section, was, fields, dialect);
        for (const [field, rule] of refusals) refuse(`${at}.${field}`, rule);
        return changes.length > 0 ? amendments(section, name, fields, was) : [];
      }
      const body = { name, ...bodyOf(section, fields, whole), user_data: fields.userData };
      if (section !== 'indexes') return [{ section, action: 'create', body }];
      if (own(shown.unfinished, name))
        refuse(at, 'an index of this name is being deleted. Drop it first');
      // A label that is made now has nothing to index.
      const { on } = fields as IndexSchema;
      return (own(current.vertices, on) ?? own(current.edges, on))
        ? [{ section, action: 'define', body }]
        : [{ section, action: 'create', body: { ...body, rebuild: false } }];
    }),
  );
}

/** What a label gains, and what an element's user data gains and loses. */
function amendments(
  section: NativeSection,
  name: string,
  fields: VertexSchema,
  was: VertexSchema,
): SchemaWrite[] {
  const lost = Object.entries(was.userData ?? {}).filter(
    ([key]) => own(fields.userData, key) === undefined,
  );
  const added = (fields.properties ?? []).filter((one) => !was.properties?.includes(one));
  const freed = (was.required ?? []).filter((one) => !fields.required?.includes(one));
  const members =
    section === 'vertices' || section === 'edges'
      ? { properties: added, nullable_keys: [...added, ...freed] }
      : {};
  const user_data = same(fields.userData, was.userData) ? undefined : fields.userData;
  const writes: SchemaWrite[] = [
    { section, action: 'append', body: { name, ...members, user_data } },
  ];
  if (lost.length > 0)
    writes.push({
      section,
      action: 'eliminate',
      body: { name, user_data: Object.fromEntries(lost) },
    });
  return writes;
}

/**
 * Groups writes that do not depend on each other. An index rewrites its label, a label its parent, and an
 * `eliminate` follows an `append`, so each of those goes alone.
 */
export function inStages(writes: SchemaWrite[]): SchemaWrite[][] {
  const goesAlone = ({ section, action, body }: SchemaWrite): boolean =>
    section === 'indexes' || action === 'eliminate' || body.parent_label !== undefined;
  return NATIVE_SECTIONS.flatMap((section) => {
    const stage = writes.filter((write) => write.section === section);
    return [
      stage.filter((write) => !goesAlone(write)),
      ...stage.filter(goesAlone).map((write) => [write]),
    ];
  }).filter((stage) => stage.length > 0);
}

function bodyOf(section: NativeSection, fields: Fields, schema: GraphSchema): Fields {
  switch (section) {
    case 'properties': {
      const { type, cardinality = 'single', aggregate, olap } = fields as Partial<PropertyShape>;
      return {
        data_type: type?.toUpperCase(),
        cardinality: cardinality.toUpperCase(),
        aggregate_type: aggregate?.toUpperCase(),
        write_type: olap && `OLAP_${olap.toUpperCase()}`,
      };
    }
    case 'vertices':
      return { ...labelFields(fields), ...idFields(fields) };
    case 'edges':
      if (fields.isParent) return { edgelabel_type: 'PARENT' };
      return { ...labelFields(fields), ...linkFields(fields as EdgeSchema) };
    case 'indexes': {
      const { on, kind, properties } = fields as IndexSchema;
      const base_type = own(schema.edges, on) ? 'EDGE_LABEL' : 'VERTEX_LABEL';
      return { base_type, base_value: on, index_type: kind.toUpperCase(), fields: properties };
    }
  }
}

function labelFields({
  properties = [],
  key = [],
  required = [],
  ttl,
  ttlFrom,
  labelIndex,
}: VertexSchema): object {
  return {
    properties,
    nullable_keys: properties.filter((name) => !key.includes(name) && !required.includes(name)),
    ttl: ttl && parseDuration(ttl),
    ttl_start_time: ttlFrom,
    enable_label_index: labelIndex,
  };
}

function idFields({ key = [], id = 'auto' }: VertexSchema): object {
  if (key.length > 0) return { id_strategy: 'PRIMARY_KEY', primary_keys: key };
  return { id_strategy: id === 'auto' ? 'AUTOMATIC' : `CUSTOMIZE_${id.toUpperCase()}` };
}

function linkFields({ from, to, key = [], parent }: EdgeSchema): object {
  return {
    ...(parent && { edgelabel_type: 'SUB', parent_label: parent }),
    source_label: from,
    target_label: to,
    frequency: key.length > 0 ? 'MULTIPLE' : 'SINGLE',
    sort_keys: key,
  };
}
