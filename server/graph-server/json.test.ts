import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJson } from '../runtime/exact-json.ts';
import { readClientJson, writeJson } from './json.ts';

test('every long keeps its digits on the way in and out', () => {
  fc.assert(
    fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), (long) => {
      const text = `{"n":[${long}]}`;
      expect(writeJson(readClientJson(text, 'body'))).toBe(text);
      expect(writeJson(readJson(text))).toBe(text);
    }),
  );
});

test("users' field names mean nothing to the reader or the writer", () => {
  const text = '{"isLosslessNumber":true,"toJSON":"x","constructor":1}';
  expect(writeJson(readClientJson(text, 'body'))).toBe(text);
});

test.each([
  ['{"a":', 'body: must be valid JSON'],
  ['{"a":1,"a":2}', "Duplicate key 'a'"],
  ['{"a":["\\u0000"]}', 'body.a.0: must be valid Unicode, without NUL'],
  ['{"\\ud800":1}', 'body: must be valid Unicode'],
  ['{"a":1e999}', 'body.a: is too large a number'],
  ['{"__proto__":{"label":"x"}}', 'must not have a field named __proto__'],
  ['['.repeat(33) + ']'.repeat(33), 'is nested more than 32 deep'],
  ['['.repeat(100_000) + '9'.repeat(20) + ']'.repeat(100_000), 'nested too deeply'],
  ['[-0.0]', 'body.0: is a negative zero'],
])('refusal %#', (text, message) => {
  expect(() => readClientJson(text, 'body')).toThrow(message);
});

test('any JSON without longs is read as JSON.parse reads it, and digits in a text stay text', () => {
  fc.assert(
    fc.property(fc.json(), (json) => {
      const text = `{"a":${json},"b\\":{":"\\" 12345678901234567890","c":{"a":12345678901234567890}}`;
      fc.pre(!/\d{16}/.test(json));
      expect(readJson(text)).toEqual({ ...JSON.parse(text), c: { a: 12345678901234567890n } });
    }),
    { seed: 1 },
  );
});
