import { expect, test } from 'vitest';
import { engineDocument, sameFields } from './engine-document.ts';

test.each([
  ['the order of fields', '{"a":1,"b":{"x":1,"y":2}}', '{"b":{"y":2,"x":1},"a":1}', true],
  ['the order of a set', '{"set":[[1,2],[3,4]]}', '{"set":[[3,4],[1,2]]}', true],
  ['an emptied list', '{"a":1}', '{"a":1,"set":[]}', true],
  ['the spelling of a double', '{"a":1.0E300,"b":2.0}', '{"a":1e+300,"b":2}', true],
  ["the order of a point's coordinates", '{"point":[1,2]}', '{"point":[2,1]}', false],
  ['the same within a set', '{"set":[[1,2]]}', '{"set":[[2,1]]}', false],
  ['a repeated value', '{"set":["a"]}', '{"set":["a","a"]}', false],
  ["a long's last digit", '{"a":9223372036854775806}', '{"a":9223372036854775807}', false],
  ['a number as text', '{"a":1}', '{"a":"1"}', false],
  ['a comma in a value', '{"set":["a,b"]}', '{"set":["a","b"]}', false],
  ['another field', '{"a":1}', '{"a":1,"b":null}', false],
])('documents that differ in %s', (_, a, b, same) => {
  expect(sameFields(engineDocument(a, ['set']), engineDocument(b, ['set']))).toBe(same);
});
