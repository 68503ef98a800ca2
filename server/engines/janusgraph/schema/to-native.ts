import { parseDuration } from '../../../contract/duration.ts';
import { refusalsOf } from '../../../contract/schema/dialect.ts';
import { compare } from '../../../contract/schema/compare.ts';
import {
  ANY_LABEL,
  isIndex,
  linksOf,
  own,
  SCHEMA_SECTIONS,
} from '../../../contract/schema/schema.ts';
import type {
  GraphSchema,
  IndexSchema,
  Link,
  PropertyShape,
  SchemaSection,
  SearchSchema,
} from '../../../contract/schema/schema.ts';
import { asDeclared, fieldsIn, same } from '../../../contract/schema/tidy.ts';
import type { Fields } from '../../../contract/schema/tidy.ts';
import { EngineError } from '../../engine.ts';
import { canonical, dialect } from '../dialect.ts';
import { CLASSES } from '../json-format.ts';
import { toGraphSchema } from './from-native.ts';
import type { NativeSchema } from './native-schema.ts';

/** One step of write-schema.groovy. It makes its element, or adds to the one that exists. */
export type SchemaWrite = { section: SchemaSection; name: string } & Fields;

const upper = (word: unknown): string | undefined => (word as string | undefined)?.toUpperCase();

function refuse(field: string, rule: string): never {
  throw new EngineError('refused', `${field}: ${rule}`);
}

/** Only what differs is set, as each setting makes every instance read the element again. */
function modifiers(fields: Fields, was: Fields = {}): Fields {
  const usual = fields.kind === 'unique' ? 'lock' : 'default';
  const before = was.consistency ?? (was.kind ? usual : 'default');
  const consistency = fields.consistency ?? usual;
  return {
    ttl:
      fields.ttl === was.ttl
        ? undefined
        : parseDuration((fields.ttl as string | undefined) ?? '0s') / 1000,
    consistency: consistency === before ? undefined : upper(consistency),
  };
}

function gained<T>(list: T[] = [], before: T[] = []): T[] {
  return list.filter((one) => !before.some((other) => same(one, other)));
}

function searchWrite(
  { on, label, backend, properties, mappings, parameters }: SearchSchema,
  had: string[] | undefined,
): Fields {
  const keys = gained(properties, had).map((name) => {
    const mapping = upper(own(mappings, name))?.replace('SHAPE', 'BKD');
    return { name, parameters: { ...(mapping && { mapping }), ...own(parameters, name) } };
  });
  return { of: on, label, backend, keys };
}

function indexWrite(name: string, index: IndexSchema, schema: GraphSchema): Fields {
  const { on, kind, properties: keys, inline, direction = 'both', order = 'asc' } = index;
  const of =
    index.of ?? (own(schema.edges, on) && !own(schema.vertices, on) ? 'edges' : 'vertices');
  if (kind !== 'local')
    return {
      of,
      label: on === ANY_LABEL ? undefined : on,
      unique: kind === 'unique',
      keys,
      inline,
    };
  return { local: name.slice(on.length + 1), label: on, keys, direction: upper(direction), order };
}

function writeOf(
  section: SchemaSection,
  name: string,
  fields: Fields,
  was: Fields | undefined,
  schema: GraphSchema,
): Fields {
  const had = was?.properties as string[] | undefined;
  const members = gained(fields.properties as string[] | undefined, had);
  switch (section) {
    case 'properties': {
      const { type, javaClass, cardinality = 'single' } = fields as Partial<PropertyShape>;
      return { type: CLASSES[type ?? 'object'], javaClass, cardinality: upper(cardinality) };
    }
    case 'vertices':
      return { members, static: fields.static, partitioned: fields.partitioned };
    case 'edges': {
      const { unidirected, signature, multiplicity } = fields;
      const links = gained<Link>(linksOf(fields), linksOf(was ?? {}));
      return { members, links, unidirected, signature, multiplicity: upper(multiplicity) };
    }
    case 'indexes':
      return indexWrite(name, fields as IndexSchema, schema);
    case 'search':
      return searchWrite(fields as SearchSchema, had);
  }
}

/** The writes that add to `native` what it lacks of `asked`, in an order that works. */
export function schemaWrites(native: NativeSchema, asked: GraphSchema): SchemaWrite[] {
  const shown = toGraphSchema(native);
  const [current, wanted] = [canonical(asDeclared(shown)), canonical(asked)];
  const all = {
    vertices: { ...current.vertices, ...wanted.vertices },
    edges: { ...current.edges, ...wanted.edges },
  };
  const [lacking] = refusalsOf(dialect, current, { ...wanted, ...all });
  if (lacking) refuse(lacking.field, lacking.rule);
  const dropped = Object.keys(shown.search ?? {}).find(
    (name) => wanted.search && !own(wanted.search, name),
  );
  if (dropped !== undefined)
    refuse(
      `schema.search.${dropped}`,
      'a mixed index is dropped by `graphwarden index drop`, or an apply with --prune',
    );

  // A mixed index's name is made lower case in the search engine.
  const keyOf = (name: string, mixed: boolean): string => (mixed ? name.toLowerCase() : name);
  const taken = new Map(native.indexes.map(({ name, mixed }) => [keyOf(name, mixed), name]));
  return SCHEMA_SECTIONS.flatMap((section) =>
    Object.keys(wanted[section] ?? {}).flatMap((name) => {
      const at = `schema.${section}.${name}`;
      const [fields = {}, was] = [wanted, current].map((schema) => fieldsIn(schema, section, name));
      if (was) {
        const { changes, refusals, losses } = compare(section, was, fields, dialect);
        const usable = own(shown.search, name);
        if (
          section === 'search' &&
          usable?.properties.some((one) => !(fields.properties as string[]).includes(one))
        )
          for (const [field, words] of losses)
            refuse(`${at}.${field}`, `${words}, which JanusGraph cannot do`);
        for (const [field, rule] of refusals) refuse(`${at}.${field}`, rule);
        if (!changes.length) return [];
      } else if (isIndex(section)) {
        const key = keyOf(name, section === 'search');
        if (own(shown.unfinished, name)?.disabled)
          refuse(at, 'a disabled index has this name. Drop it first');
        if (taken.has(key))
          refuse(at, `in JanusGraph it would be the same index as "${taken.get(key)}"`);
        taken.set(key, name);
      }
      return {
        section,
        name,
        ...writeOf(section, name, fields, was, all),
        ...modifiers(fields, was),
      };
    }),
  );
}
