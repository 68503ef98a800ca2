import { expect, test } from 'vitest';
import { termsOf } from './terms.ts';

const stock = {
  name: 'g',
  logged: true,
  batchLoading: false,
  writeMs: 100_000,
  logWriteMs: 10_000,
  keptMs: 6e8,
};
const server = (id: string, graph = {}, more = {}) => ({
  ...{ id, startedAt: 1, skewMs: 0, graph: { ...stock, ...graph } },
  ...more,
});

test.each([
  [undefined, undefined, true, server('b')],
  [undefined, undefined, true, { id: 'b' }],
  ['logDisabled', 'tx.log-tx=true', true, server('b', { logged: false })],
  ['batchLoading', 'storage.batch-loading=false', true, server('b', { batchLoading: true })],
  ['logExpires', 'log.tx.ttl=604800000', true, server('b', { keptMs: 60_000 })],
  ['clockSkew', null, true, server('b', {}, { skewMs: 11_000 })],
  ['untestedVersion', null, false, { id: 'b', untested: '9.9.9' }],
])('one server of two can make the gap %s', (reason, setting, readable, other) => {
  const terms = termsOf([server('a'), other]);
  expect([terms?.gap?.reason, terms?.gap?.setting, terms?.readable]).toEqual([
    reason,
    setting,
    readable,
  ]);
});

test('a log that is off everywhere is not read, and one that no server has is unknown', () => {
  expect(termsOf([server('a', { logged: false })])?.readable).toBe(false);
  expect(termsOf([{ id: 'a', startedAt: 1 }])).toBeUndefined();
});

test('the slowest server sets how long a commit can take', () => {
  expect(termsOf([server('a')])?.commitMs).toBe(220_000);
  expect(termsOf([server('a'), server('b', { writeMs: 300_000 })])?.commitMs).toBe(620_000);
});
