import { expect, test } from 'vitest';
import { refusalsOf } from '../../../contract/schema/dialect.ts';
import { diffSchema } from '../../../contract/schema/diff.ts';
import { mergeSchema } from '../../../contract/schema/merge.ts';
import { graphSchema } from '../../../contract/schema/schema.ts';
import { templates } from '../../../contract/schema/templates.ts';
import { dialectOf } from '../../list.ts';
import { toGraphSchema } from './from-native.ts';
import { EMPTY_SCHEMA, fingerprintOf, nativeSchema } from './native-schema.ts';
import { schemaWrites } from './to-native.ts';

const key = (name: string) => ({ id: name, name, type: 'String', cardinality: 'SINGLE' });
const field = (name: string, status = 'ENABLED') => ({ name, status, mapping: null });
const mixed = (name: string, fields: object[]) => ({
  name,
  on: 'VERTEX',
  label: null,
  mixed: true,
  unique: false,
  fields,
});
const native = (indexes: object[], keys = ['a', 'b']) =>
  nativeSchema.parse({ ...EMPTY_SCHEMA, propertyKeys: keys.map(key), indexes });
const on = (...properties: string[]) => ({ on: 'vertices' as const, properties });

test.each(Object.entries(templates))('the template %s can be expressed', (_, { schema }) => {
  const indexes = schemaWrites(EMPTY_SCHEMA, schema).flatMap(({ section, name }) =>
    section === 'indexes' ? name : [],
  );
  expect(indexes).toEqual(Object.keys(schema.vertices!).map((label) => `${label}_key`));
});

test('an index may be larger, and a graph have more, than could be asked for', () => {
  const keys = Array.from({ length: 40 }, (_, n) => `k${n}`);
  const schema = toGraphSchema(
    native(
      keys.map((name) =>
        mixed(
          name,
          keys.map((one) => field(one)),
        ),
      ),
      keys,
    ),
  );
  expect(graphSchema.safeParse(schema).error).toBeUndefined();
  expect(mergeSchema(schema, { properties: { more: 'int' } }).errors).toEqual([]);
});

test('an unfinished key is shown apart, and asking for it writes nothing', () => {
  const held = native([mixed('m', [field('a'), field('b', 'INSTALLED')])]);
  expect(toGraphSchema(held)).toMatchObject({
    search: { m: on('a') },
    unfinished: { m: { section: 'search', disabled: false, index: on('a', 'b') } },
  });
  expect(schemaWrites(held, toGraphSchema(held))).toEqual([]);
  expect(schemaWrites(held, { search: { m: on('a', 'b') } })).toEqual([]);
});

test('a mixed index gains only the keys that it lacks', () => {
  const writes = schemaWrites(native([mixed('m', [field('a')])]), {
    search: { m: on('b', 'a') },
  });
  expect(writes).toMatchObject([{ name: 'm', keys: [{ name: 'b' }] }]);
});

test.each([
  [{ vertices: { v: { properties: ['a'], required: ['a'] } } }, 'schema.vertices.v.required'],
  [{ edges: { e: { from: '*', to: '*', key: ['a'] } } }, 'schema.edges.e.key'],
  [{ edges: { e: { from: 'v', to: '*' } } }, 'schema.edges.e: in JanusGraph both'],
  [{ indexes: { i: { on: '*', kind: 'range', properties: ['a'] } } }, 'schema.indexes.i.kind'],
  [{ indexes: { m: { on: '*', kind: 'unique', properties: ['a'] } } }, 'the same index as "m"'],
  [{ search: { m: on('b') } }, 'schema.search.m.properties: loses a'],
  [
    { search: { m: { ...on('a'), mappings: { a: 'string' } } } },
    'schema.search.m.mappings: goes from',
  ],
  [{ vertices: { v: { ttl: '1d' } } }, 'schema.vertices.v.ttl: needs static'],
  [{ search: { m: on('a'), M: on('b') } }, 'the same index as "m"'],
  [{ search: { m: on('a'), 'x*': on('b') } }, 'only letters'],
  [{ search: {} }, 'a mixed index is dropped by'],
])('%j is refused by name', (wanted, words) => {
  expect(() => schemaWrites(native([mixed('m', [field('a')])]), graphSchema.parse(wanted))).toThrow(
    words,
  );
});

test('the fingerprint changes with a status, and not with the order in which a server lists things', () => {
  const of = (fields: object[], keys?: string[]) =>
    fingerprintOf(native([mixed('m', fields)], keys));
  expect(of([field('b'), field('a')], ['b', 'a'])).toBe(of([field('a'), field('b')]));
  expect(of([field('a'), field('b', 'REGISTERED')])).not.toBe(of([field('a'), field('b')]));
  expect(of([field('a', 'REGISTERED')])).toBe(of([field('a', 'INSTALLED')]));
});

test('a mapping must fit its property, shows in a difference, and is refused by engines without it', () => {
  const asked = (mappings: object) =>
    graphSchema.parse({
      properties: { a: 'text', at: 'geoshape' },
      search: { m: { ...on('a'), mappings } },
    });
  expect(
    mergeSchema({}, asked({ a: 'shape', at: 'shape' })).errors.map(({ field }) => field),
  ).toEqual(['schema.search.m.mappings.a', 'schema.search.m.mappings.at']);
  expect(diffSchema(asked({ a: 'text' }), asked({ a: 'string' }))).toMatchObject([
    { actual: expect.stringContaining('a as string') },
  ]);
  const wide = { ...asked({ a: 'text' }), edges: { e: { from: '*', to: '*' } } };
  expect(refusalsOf(dialectOf('builtin'), {}, wide).map(({ field }) => field)).toEqual([
    'schema.properties.at',
    'schema.edges.e',
    'schema.search.m.mappings',
  ]);
});
