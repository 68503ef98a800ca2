import { expect, test } from 'vitest';
import { whyAlive } from './claims.ts';

const HOUR = 3_600_000;
const server = {
  url: 'http://a:8182',
  prefix: '0a0000011-janus-0',
  startedAt: 10 * HOUR,
  now: 12 * HOUR,
  bound: [{ graph: 'g', id: 'named' }],
};

test.each([
  ['it is bound', { id: 'named', openedAt: 0 }, true, /belongs to http:\/\/a:8182/],
  [
    'it was evicted and left open',
    { id: '0a0000011-janus-07', openedAt: 11 * HOUR },
    true,
    /belongs/,
  ],
  ['a server may be starting', { id: 'other', openedAt: 12 * HOUR - 5000 }, false, /starting/],
])('an instance is kept when %s', (_, instance, complete, reason) => {
  expect(whyAlive({ graph: 'g', ...instance }, { servers: [server], complete })).toMatch(reason);
});

test.each([
  ["it is from the container's last run", { id: '0a0000011-janus-07', openedAt: 9 * HOUR }, true],
  ['its id is bound only in another graph', { graph: 'h', id: 'named', openedAt: 0 }, true],
  ['it is new, and every server has answered', { id: 'other', openedAt: 12 * HOUR }, true],
  ['it is old, and a server is down', { id: 'other', openedAt: 11 * HOUR }, false],
])('an instance is dead when %s', (_, instance, complete) => {
  expect(whyAlive({ graph: 'g', ...instance }, { servers: [server], complete })).toBeUndefined();
});
