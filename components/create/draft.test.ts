import { expect, test } from 'vitest';
import { dialectOf } from '../../server/engines/list.ts';
import { BLANK_DRAFT, checkDraft } from './draft.ts';

const check = (fields = {}) =>
  checkDraft('local', dialectOf('builtin'), { ...BLANK_DRAFT, name: 'shop', ...fields });

test.each([
  ['name', '', /Give the graph a name/],
  ['name', 'Shop', /lower-case letter/],
  ['space', 'a b', /or be DEFAULT/],
  ['schema', '{"properties":', /^Line 1: .*bracket/],
  ['schema', '{\n"properties": {"a": "text"},,\n}', /^Line 2: /],
  ['schema', 'vertices:\n  a: {}\n  a: {}', /^Line 3: vertices.a: is already set on line 2/],
  ['schema', 'properties:\n  a: text\n  b: geoshape', /^Line 3: .* has no type geoshape/],
  ['schema', 'null', /must hold a map/],
  ['schema', '{"vertexes":{}}', /vertexes: is not a known key. Did you mean vertices/],
  ['schema', '{"edges":{"e":{"from":"a","to":"a"}}}', /edges.e.from: refers to "a"/],
  ['config', '{"a":{}}', /a: must be text, a number or a boolean/],
  ['timeout', '30', /with a unit/],
  ['timeout', '1h', /at most 5m/],
] as const)('%s %j is refused with the rule', (field, value, rule) => {
  const { errors } = check({ [field]: value });
  expect(errors[field][0]).toMatch(rule);
  expect(Object.values(errors).flat()).toEqual(errors[field]);
});

test('a schema may build on its template', () => {
  const { errors, schema } = check({
    template: 'social',
    schema: '{"edges":{"likes":{"from":"person","to":"person"}}}',
  });
  expect(errors.schema).toEqual([]);
  expect(Object.keys(schema.edges!)).toEqual(['knows', 'likes']);
});

test('a timeout that is not used is neither checked nor sent', () => {
  const { errors, call } = check({ wait: 'none', timeout: 'soon' });
  expect(errors.timeout).toEqual([]);
  expect(call).toEqual({
    params: { cluster: 'local', space: 'DEFAULT', name: 'shop' },
    query: { wait: 'none' },
  });
});
