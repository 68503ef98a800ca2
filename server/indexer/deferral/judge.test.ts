import { expect, it } from 'vitest';
import { judgeDeferral } from './judge.ts';

const at = (address, shield?) => ({ address, setting: 'index.search.hostname', shield });
const replica = (id, ...addresses) => ({ id, writes: { unlogged: null, addresses } });
const good = replica('a', at('s:1', 'ours'));
const known = { whyNotDeferred: null, shielded: ['a', 'b'], shieldAddresses: ['s:1'] };
const judge = (before, other, embedded = false) =>
  judgeDeferral(before, { embedded, shields: ['ours'], replicas: [good, other] });

it('allows a graph whose servers all log and write through our shields', () => {
  expect(judge(undefined, replica('b', at('s:1', 'ours')))).toEqual(known);
});

it('still counts a shield that has stopped answering', () => {
  expect(judge(known, replica('b', at('s:1')))).toEqual(known);
});

it.each([
  ['goes round the shield', replica('b', at('es:9200', null)), /Set index.search.hostname/, ['a']],
  ['names a silent address', replica('b', at('new:1')), /no shield answers/, ['a']],
  [
    'names the shield and the index',
    replica('b', at('s:1', 'ours'), at('es:9200', null)),
    /es:9200/,
    ['a', 'b'],
  ],
  ["uses another cluster's shield", replica('b', at('s:2', 'theirs')), /--cluster/, ['a', 'b']],
  [
    'does not log',
    { id: 'b', writes: { ...good.writes, unlogged: 'has it off' } },
    /b has it off/,
    ['a', 'b'],
  ],
  ['does not answer', { id: 'b', writes: undefined }, /b has not said/, ['a', 'b']],
])('refuses when a server %s', (_, other, reason, shielded) => {
  expect(judge(known, other)).toMatchObject({
    whyNotDeferred: expect.stringMatching(reason),
    shielded,
  });
});

it('refuses on the embedded database', () => {
  expect(judge(known, { ...good, id: 'b' }, true).whyNotDeferred).toMatch(/DATABASE_URL/);
});

it('refuses when no server is known', () => {
  const judged = judgeDeferral(known, { embedded: false, shields: ['ours'], replicas: [] });
  expect(judged.whyNotDeferred).toMatch(/no server/);
});
