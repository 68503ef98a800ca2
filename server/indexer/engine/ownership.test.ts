import { expect, test } from 'vitest';
import { wasDeleted, whyRefused } from './ownership.ts';

function verdict(
  { index = {}, listed = {}, theirs = ['u1'], absent = false },
  judge: any = whyRefused,
) {
  const engine = { graph: 'a_b', store: 'c', index: 'a_b_c', backing: 'search' };
  const mappings = { properties: { name: { type: 'text' } } };
  const facts = {
    name: 'a_b_c',
    uuid: 'u1',
    shards: 1,
    aliases: ['a_b'],
    mappings,
    pipeline: undefined,
  };
  return judge(
    {
      definition: { on: 'vertices', properties: ['name'], engine },
      fields: ['name'],
      alias: 'a_b',
      pipeline: null,
      ...listed,
    },
    { ours: absent ? [] : [{ ...facts, ...index }], theirs },
  );
}

const GUESSED = { properties: { name: { type: 'text', fields: { keyword: {} } } } };

test.each([
  ['as the engine made it', {}],
  ['restored without its alias', { index: { aliases: [] } }],
  [
    "with the operator's own mappings",
    { listed: { alias: null }, index: { aliases: [], mappings: GUESSED } },
  ],
])('an index %s may be touched', (_, change) => {
  expect(verdict(change)).toBeUndefined();
});

test.each([
  ['that is missing', { absent: true, theirs: [] }, /missing from OpenSearch/],
  ['that only the servers have', { absent: true }, /GRAPHWARDEN_OPENSEARCH_URL/],
  ['that only we have', { theirs: [] }, /GRAPHWARDEN_OPENSEARCH_URL/],
  ['with a namesake in another OpenSearch', { theirs: ['u2'] }, /GRAPHWARDEN_OPENSEARCH_URL/],
  ['that is several', { theirs: ['u1', 'u2'] }, /alias of 2/],
  ['that an unknown graph made', { index: { aliases: ['a'] } }, /index-name is a,/],
  ['that a write brought back', { index: { aliases: [], mappings: GUESSED } }, /brought back/],
  ["behind the engine's pipeline", { listed: { pipeline: 'p' } }, /pipeline p/],
  ['behind a pipeline of its own', { index: { pipeline: 'p' } }, /pipeline p/],
  ['with no source', { index: { mappings: { _source: { enabled: false } } } }, /_source/],
])('an index %s is refused', (_, change, words) => {
  expect(verdict(change)).toMatch(words);
});

test.each([
  ['is missing', { absent: true, theirs: [] }, true],
  ['a write brought back', { index: { aliases: [], mappings: GUESSED } }, true],
  ['is as the engine made it', {}, false],
  ['was restored without its alias', { index: { aliases: [] } }, false],
  ['only the servers have', { absent: true }, false],
  ['an unknown graph made', { index: { aliases: ['a'], mappings: GUESSED } }, false],
  ["has the operator's own mappings", { listed: { alias: null }, absent: true, theirs: [] }, false],
])('whether an index that %s is made anew', (_, change, remade) => {
  expect(verdict(change, wasDeleted)).toBe(remade);
});
