import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../duration.ts';
import { asMessage, message } from '../names.ts';
import { diffSchema, extendsSchema } from './diff.ts';
import { mergeSchema } from './merge.ts';
import type { SchemaPatch } from './schema.ts';
import { hideSecrets } from './spec.ts';
import { templates } from './templates.ts';

const social = templates.social.schema;
const withEmail = mergeSchema(social, {
  properties: { email: 'text' },
  vertices: { person: { properties: ['email'] } },
});

test.each(Object.entries(templates))(
  'the template %s is sound, and adding it to itself changes nothing',
  (_, { schema }) => {
    expect(mergeSchema({}, schema).errors).toEqual([]);
    const again = mergeSchema(schema, schema);
    expect([again.errors, diffSchema(schema, again.schema)]).toEqual([[], []]);
  },
);

test('a label gains a property and keeps the rest', () => {
  expect(withEmail.errors).toEqual([]);
  expect(withEmail.schema.vertices!.person).toEqual({
    properties: ['name', 'age', 'city', 'email'],
    key: ['name'],
  });
});

test.each<[SchemaPatch, string]>([
  [{ properties: { age: 'text' } }, 'properties.age'],
  [{ properties: { age: { type: 'int', cardinality: 'set' } } }, 'properties.age'],
  [{ vertices: { person: { key: ['age'] } } }, 'vertices.person.key'],
  [{ vertices: { person: { required: ['age'] } } }, 'vertices.person.required'],
  [{ vertices: { pet: { properties: ['name'], key: ['name'], id: 'string' } } }, 'vertices.pet.id'],
  [{ vertices: { pet: { properties: ['name', 'name'] } } }, 'vertices.pet.properties'],
  [{ vertices: { knows: {} } }, 'vertices.knows'],
  [{ vertices: { pet: {} }, edges: { knows: { to: 'pet' } } }, 'edges.knows.to'],
  [{ edges: { likes: { from: 'person' } } }, 'edges.likes.to'],
  [{ indexes: { i: { on: 'toString', kind: 'range', properties: ['age'] } } }, 'indexes.i.on'],
  [{ indexes: { i: { on: 'knows', kind: 'range', properties: ['age'] } } }, 'indexes.i.properties'],
])('%j is refused at %s', (patch, field) => {
  expect(mergeSchema(social, patch).errors.map((error) => error.field)).toEqual([
    `schema.${field}`,
  ]);
});

test('a difference names the element and both sides, whatever the order of its properties', () => {
  expect(diffSchema(withEmail.schema, social)).toEqual([
    { section: 'properties', name: 'email', expected: 'text', actual: null },
    {
      section: 'vertices',
      name: 'person',
      expected: 'properties: age, city, email, name; key: name',
      actual: 'properties: age, city, name; key: name',
    },
  ]);
  expect(
    diffSchema(social, {
      ...social,
      vertices: { person: { properties: ['city', 'age', 'name'], key: ['name'] } },
    }),
  ).toEqual([]);
});

test('only additions extend a schema', () => {
  expect(extendsSchema(withEmail.schema, social)).toBe(true);
  expect(extendsSchema(social, withEmail.schema)).toBe(false);
  expect(extendsSchema(social, social)).toBe(false);
  expect(extendsSchema({ ...withEmail.schema, edges: {} }, social)).toBe(false);
});

test('secrets are known by their name or their look', () => {
  expect(
    hideSecrets({
      'auth.token_secret': 's',
      url: 'pg://me:pw@db/x',
      jdbc: 'jdbc:x?password=pw',
      store: 'sales',
    }),
  ).toEqual({
    'auth.token_secret': '[hidden]',
    url: '[hidden]',
    jdbc: '[hidden]',
    store: 'sales',
  });
});

test('any words can be made a message, and any duration survives being written', () => {
  const unit = fc.nat(0xffff).map((code) => String.fromCharCode(code));
  fc.assert(
    fc.property(
      fc.string({ unit, maxLength: 2100, size: 'max' }),
      (words) => message.safeParse(asMessage(words)).success,
    ),
    { seed: 1 },
  );
  fc.assert(
    fc.property(fc.nat(999_999_999), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1 },
  );
});

test('a search index can be added, replaced and dropped', () => {
  const index = (...properties: string[]) => ({ on: 'vertices' as const, properties });
  const added = mergeSchema(social, { search: { a: index('name'), b: index('age') } }).schema;
  const changed = mergeSchema(added, { search: { a: index('city'), b: null } });
  expect([changed.errors, changed.schema.search]).toEqual([[], { a: index('city') }]);
  expect(diffSchema(added, changed.schema).map(({ name }) => name)).toEqual(['a', 'b']);
  expect([extendsSchema(added, social), extendsSchema(changed.schema, added)]).toEqual([
    true,
    false,
  ]);
});

test.each([
  [{ properties: ['height'] }, 'properties'],
  [{ properties: ['name', 'name'] }, 'properties'],
  [{ properties: ['photo'] }, 'properties'],
  [{ properties: ['since'], label: 'person' }, 'properties'],
  [{ properties: ['since'], label: 'knows' }, 'label'],
])('refuses the search index %j', (index, field) => {
  const { errors } = mergeSchema(social, {
    properties: { photo: 'blob' },
    search: { a: { on: 'vertices', ...index } },
  });
  expect(errors.map((error) => error.field)).toEqual([`schema.search.a.${field}`]);
});
