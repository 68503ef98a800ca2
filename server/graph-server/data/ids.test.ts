import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptySchema } from '../../store/graph-data/schema-document.ts';
import { addGraphSchema } from '../schema/portable.ts';
import { Schema } from '../schema/schema.ts';
import { edgeId, joinParts, parseVertexId, primaryKeyId } from './ids.ts';

function keyedBy(type) {
  const document = emptySchema();
  const members = { properties: ['k'], key: ['k'] };
  addGraphSchema(document, {
    properties: { k: type },
    vertices: { v: members },
    edges: { e: { from: 'v', to: 'v', ...members } },
  });
  const schema = new Schema(document);
  return {
    vertex: (k) => primaryKeyId(schema, document.vertexlabels[0], { k }),
    edge: (k) => edgeId(schema, document.edgelabels[0], ['S1:a>b', 'L7'], { k }),
  };
}

test('ids have the form that HugeGraph gives them', () => {
  expect(keyedBy('text').vertex('marko')).toBe('S1:marko');
  expect(keyedBy('text').vertex('a:b!c')).toBe('S1:a`:b`!c');
  expect([0, 29, 64, -1].map(keyedBy('int').vertex)).toEqual([
    'S1:10',
    'S1:1T',
    'S1:210',
    'S1:0B7~~~~~~~~~~',
  ]);
  expect(keyedBy('text').edge('x')).toBe('S1:a`>b>1>1>x>L7');
});

test.each([
  ['long', fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  ['double', fc.double({ noNaN: true }).map((value) => value + 0)],
  ['float', fc.float({ noNaN: true }).map((value) => value + 0)],
])('%s keys sort as their numbers do', (type, values: fc.Arbitrary<any>) => {
  const { vertex } = keyedBy(type);
  fc.assert(fc.property(values, values, (a, b) => a < b === vertex(a) < vertex(b)));
});

test('different parts never join to one id', () => {
  const texts = (length: number): string[] =>
    length === 0
      ? ['']
      : ['', ...texts(length - 1).flatMap((text) => [...'a`!'].map((letter) => letter + text))];
  const pairs = texts(4).flatMap((first) => texts(4).map((second) => [first, second]));
  expect(new Set(pairs.map((parts) => joinParts(parts, '!'))).size).toBe(pairs.length);
});

test("an id's form in a path gives its type", () => {
  const uuid = '01234567-89ab-cdef-0123-456789abcdef';
  const written = ['7', '"7"', '9223372036854775807', `U"${uuid}"`];
  expect(written.map((id) => parseVertexId(id, 'id'))).toEqual([
    'L7',
    'S7',
    'L9223372036854775807',
    `U${uuid}`,
  ]);
  for (const bad of ['1:marko', '1.5', '""', 'U"x"', '9223372036854775808', '"\\u0000"', '[1]']) {
    expect(() => parseVertexId(bad, 'id')).toThrow('id: The vertex id must be formatted');
  }
});
