import { expect, test } from 'vitest';
import { hashOf } from '../runtime/credentials.ts';
import { parseSuppliedTokens } from './supplied-tokens.ts';

const [A, B] = ['s3cret'.repeat(6), `${'s3cret+/'.repeat(4)}==`];

test('entries are read as people write them', () => {
  expect(
    parseSuppliedTokens('X', `# ours\r\nann:Operator=${A},\r\n  pods:agent:prod=${B}\n`),
  ).toEqual([
    { name: 'ann', role: 'operator', cluster: null, hash: hashOf(A) },
    { name: 'pods', role: 'agent', cluster: 'prod', hash: hashOf(B) },
  ]);
});

test.each([
  ['# none', 'holds no token'],
  [A, 'Entry 1 of X: it must be NAME:ROLE'],
  [`ann:${A}=${A}`, 'role: '],
  [`ann:agent=${A}`, 'cluster: must be given'],
  [`ann:viewer:prod=${A}`, 'cluster: must be given'],
  ['ann:viewer=s3cret', 'its secret must be 32'],
  ['ann:viewer=$(AN_UNSET_VARIABLE_WITH_A_VERY_LONG_NAME)', 'its secret must be 32'],
  [`ann:viewer=${A} bob:operator=${A}`, 'Entry 2 of X: an earlier entry'],
])('%s is refused, and not quoted', (text, words) => {
  expect(() => parseSuppliedTokens('X', text)).toThrow(words);
  expect(() => parseSuppliedTokens('X', text)).toThrow(/^(?!.*s3cret)/);
});
