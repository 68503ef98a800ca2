import { describe, expect, it } from 'vitest';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { fingerprintOf } from './fingerprint.ts';
import { fromNative } from './from-native.ts';
import { nativeSchema } from './native-schema.ts';
import { inStages, schemaWrites } from './to-native.ts';

const key = (id: number, name: string) => ({ id, name, data_type: 'TEXT', cardinality: 'SINGLE' });
const person = {
  id: 1,
  name: 'person',
  id_strategy: 'PRIMARY_KEY',
  primary_keys: ['b', 'a'],
  properties: ['c', 'a', 'b', 'd'],
  nullable_keys: ['d'],
  ttl: 0,
  user_data: { '~create_time': '2026-01-01 00:00:00.000' },
};
const KEYS = ['a', 'b', 'c', 'd'].map((name, at) => key(at + 1, name));

function native(label: object = {}, rest: object = {}) {
  const vertexlabels = [{ ...person, ...label }];
  return nativeSchema.parse({
    propertykeys: KEYS,
    vertexlabels,
    edgelabels: [],
    indexlabels: [],
    ...rest,
  });
}

describe('fingerprint', () => {
  it.each([
    ['the order of elements', native({}, { propertykeys: KEYS.toReversed() })],
    ["the order of a label's properties", native({ properties: ['a', 'b', 'c', 'd'] })],
    [
      "the server's time zone",
      native({ user_data: { '~create_time': '2026-01-01 08:00:00.000' } }),
    ],
    [
      'a marker',
      native({}, { propertykeys: [...KEYS, key(9, 'graphwarden_marker_0123456789ab')] }),
    ],
  ])('ignores %s', (_, schema) => expect(fingerprintOf(schema)).toBe(fingerprintOf(native())));

  it.each([
    ['the order of a key', { primary_keys: ['a', 'b'] }],
    ['a label that was made again', { id: 2 }],
    ['a status', { status: 'DELETING' }],
    ['a TTL', { ttl: 5 }],
    ['an index that the label knows', { index_labels: ['byName'] }],
    ['user data', { user_data: { icon: 'x' } }],
  ])('sees %s', (_, label) =>
    expect(fingerprintOf(native(label))).not.toBe(fingerprintOf(native())),
  );
});

describe('fromNative', () => {
  it('keeps the order of a key, and takes what is not nullable as required', () => {
    expect(fromNative(native()).vertices).toEqual({
      person: { properties: ['a', 'b', 'c', 'd'], key: ['b', 'a'], required: ['c'] },
    });
  });

  it("hides markers, but not a user's key that resembles one", () => {
    const propertykeys = [
      key(1, 'graphwarden_marker_0123456789ab'),
      key(2, 'graphwarden_marker_notes'),
    ];
    expect(fromNative(native({}, { propertykeys })).properties).toEqual({
      graphwarden_marker_notes: 'text',
    });
  });
});

describe('schemaWrites', () => {
  const current = fromNative(
    native({}, { edgelabels: [{ name: 'parent', edgelabel_type: 'PARENT' }] }),
  );

  it('writes nothing for what exists, even where the neutral form cannot say it', () => {
    expect(schemaWrites(current, current)).toEqual([]);
  });

  it('appends only the new properties, as optional ones', () => {
    const wanted: GraphSchema = {
      properties: { e: 'int' },
      vertices: { person: { ...current.vertices!.person, properties: ['a', 'e'] } },
    };
    expect(schemaWrites(current, wanted).map(({ action, body }) => [action, body])).toEqual([
      ['create', { name: 'e', data_type: 'INT', cardinality: 'SINGLE' }],
      ['append', { name: 'person', properties: ['e'], nullable_keys: ['e'] }],
    ]);
  });

  it('makes indexes last and one by one, and leaves unfinished those that may have data', () => {
    const index = (on: string) => ({ on, kind: 'secondary' as const, properties: ['d'] });
    const wanted = {
      indexes: { old: index('person'), new: index('pet') },
      vertices: { pet: { properties: ['d'] } },
    };
    const stages = inStages(schemaWrites(current, wanted)).filter((stage) => stage.length > 0);
    expect(stages.map((stage) => stage.map(({ body, action }) => [body.name, action]))).toEqual([
      [['pet', 'create']],
      [['old', 'define']],
      [['new', 'create']],
    ]);
  });

  it('refuses an element that exists in another form', () => {
    expect(() => schemaWrites(current, { properties: { a: 'int' } })).toThrow(
      /schema\.properties\.a\.type: goes from text to int/,
    );
  });

  it.each(['a:b', 'a/b', '..', 'graphwarden_marker_0123456789ab'])(
    'refuses the name %s before any write',
    (name) => {
      expect(() => schemaWrites({}, { properties: { [name]: 'text' } })).toThrow(
        `schema.properties.${name}: `,
      );
    },
  );
});

it('refuses a search index by name', () => {
  const search = { people: { on: 'vertices' as const, properties: ['a'] } };
  expect(() => schemaWrites({}, { properties: { a: 'text' }, search })).toThrow(
    'schema.search.people: HugeGraph keeps',
  );
});
