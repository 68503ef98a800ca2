import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonOf, writeDocument } from './stored.ts';

test('each character is written as JSON.stringify writes it', () => {
  const texts = Array.from({ length: 0x10000 }, (_, code) => `a${String.fromCharCode(code)}b`);
  expect(texts.filter((text) => jsonOf(text) !== JSON.stringify(text))).toEqual([]);
});

test('a document has its id and the fields that have values, with a bigint as text', () => {
  const text = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(text, fc.array(text, { minLength: 1 }), fc.double(), (id, texts, number) => {
      expect(writeDocument(id, [texts, [], [number, true, 2n ** 62n]])).toBe(
        JSON.stringify({ id, f0: texts, f2: [number, true, '4611686018427387904'] }),
      );
    }),
    { seed: 1 },
  );
});
