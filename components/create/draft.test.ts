import { expect, test } from 'vitest';
import { BLANK_DRAFT, checkDraft } from './draft.ts';

const check = (fields = {}) => checkDraft('local', { ...BLANK_DRAFT, name: 'shop', ...fields });

test.each([
  ['name', '', /Give the graph a name/],
  ['name', 'Shop', /lower-case letter/],
  ['space', 'a b', /or be DEFAULT/],
  ['schema', '{"properties":', /Not valid JSON/],
  ['schema', 'null', /^schema: /],
  ['schema', '{"vertexes":{}}', /vertexes: is not a known field/],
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
