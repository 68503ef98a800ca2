import { expect, test } from 'vitest';
import { dialectOf } from '../../server/engines/list.ts';
import { suggest } from './completion.ts';

const schema = { properties: { name: 'text' as const }, vertices: { person: {} } };

test.each([
  ['', ['properties', 'vertices', 'edges', 'search']],
  ['properties:\n  a: text\n', ['properties', 'vertices', 'edges', 'search']],
  ['vertices:\n  a:\n    ', ['key', 'id', 'properties', 'required']],
  ['vertices:\n  a: {id: ', ['auto', 'string', 'number', 'uuid']],
  ['vertices:\n  a:\n    key: [b, ', ['name']],
  ['vertices:\n  city: {}\nedges:\n  a: {from: ', ['person', 'city']],
  ['edges:\n  a: {from: b, to: c}\n  d: {properties: [e], from: ', ['person']],
  ['{"search": {"a": {"on": "', ['vertices', 'edges', 'properties']],
])('after %j come %j', (before, labels) => {
  expect(
    suggest(before, before.length, schema, dialectOf('builtin')).map(({ label }) => label),
  ).toEqual(labels);
});
