import { expect, test } from 'vitest';
import { drainMsOf } from '../../contract/indexes/status.ts';
import { extendTrail, ratesOf } from './flow.ts';
import type { Tally } from './flow.ts';

/** Readings two seconds apart, each as [backlog, done, dead letters]. */
const ratesAfter = (...readings: number[][]) =>
  ratesOf(
    readings.reduce<Tally[]>(
      (trail, [backlog = 0, done = 0, deadLetters = 0], place) =>
        extendTrail(trail, { at: 2000 * place, backlog, done, deadLetters }),
      [],
    ),
  );

test.each([
  ['one reading gives no rate', [[50, 9]], 0, 0],
  ['a paused index only takes in', [[0], [10]], 5, 0],
  ['a backlog drains', [[100], [40, 60]], 0, 30],
  ['work that came and went between readings counts both ways', [[0], [0, 8]], 4, 4],
  ['a dead letter has left the backlog', [[4], [0, 2, 2]], 0, 2],
  ['a retried dead letter comes in again', [[0, 0, 4], [4]], 2, 0],
  ['old readings are forgotten', [[0], [0, 80], [0, 80], [0, 80]], 0, 0],
  [
    'a restored database starts afresh',
    [
      [0, 900],
      [5, 10],
    ],
    0,
    0,
  ],
])('%s', (_, readings, inRate, outRate) => {
  expect(ratesAfter(...readings)).toEqual({ inRate, outRate });
});

test.each([
  [0, 5, 0, 0],
  [100, 10, 30, 5000],
  [100, 30, 30, null],
  [100, 0, 0, null],
])('a backlog of %i at %i in and %i out drains in %s ms', (backlog, inRate, outRate, ms) => {
  expect(drainMsOf({ at: '', oldestMs: 0, backlog, inRate, outRate })).toBe(ms);
});
