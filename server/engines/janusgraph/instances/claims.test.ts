import { expect, test } from 'vitest';
import { endedRuns, isProvenDead, whyAlive } from './claims.ts';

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
  expect(whyAlive({ graph: 'g', ...instance }, { servers: [server], complete, ended: [] })).toMatch(
    reason,
  );
});

test.each([
  ["it is from the container's last run", { id: '0a0000011-janus-07', openedAt: 9 * HOUR }, true],
  ['its id is bound only in another graph', { graph: 'h', id: 'named', openedAt: 0 }, true],
  ['it is new, and every server has answered', { id: 'other', openedAt: 12 * HOUR }, true],
  ['it is old, and a server is down', { id: 'other', openedAt: 11 * HOUR }, false],
])('an instance is dead when %s', (_, instance, complete) => {
  expect(
    whyAlive({ graph: 'g', ...instance }, { servers: [server], complete, ended: [] }),
  ).toBeUndefined();
});

test.each([
  ["the container's last run opened it", '0a0000011-janus-07', 9, true],
  ['that run opened it as its tenth or later', '0a0000011-janus-0a', 9, true],
  ['the run that goes on opened it', '0a0000011-janus-07', 11, false],
  ['a run from before any that was seen opened it', '0a0000011-janus-07', 7, false],
  ['another process on that host opened it', '0a00000142-janus-07', 9, false],
])('whether an instance is proven dead when %s', (_, id, hour, proven) => {
  const ended = endedRuns([10, 8].map((start) => `${server.prefix} ${start * HOUR}`));
  expect(
    isProvenDead(
      { graph: 'g', id, openedAt: hour * HOUR },
      { servers: [server], complete: false, ended },
    ),
  ).toBe(proven);
});
