import { expect, test } from 'vitest';
import { batchesAtOnce, nextPace } from './pace.ts';

test.each([
  ['doubles up to the largest', { answered: 600 }, { batch: 1000, failures: 0 }],
  ['halves when all fails', { failed: 600 }, { batch: 300, failures: 3 }],
  [
    'halves without backing off when some fails',
    { answered: 599, failed: 1 },
    { batch: 300, failures: 0 },
  ],
  ['shrinks to what fitted in memory', { read: 2, answered: 2 }, { batch: 2, failures: 0 }],
])('a batch %s', (_, result, pace) => {
  const whole = { claimed: 600, read: 600, answered: 0, failed: 0, ...result };
  expect(nextPace({ batch: 600, failures: 2 }, whole, 1000)).toEqual(pace);
});

test('an index that keeps failing gets one small batch at a time', () => {
  let pace = { batch: 2000, failures: 0 };
  expect(batchesAtOnce(pace, { concurrency: 3 })).toBe(3);
  for (let round = 0; round < 20; round++)
    pace = nextPace(pace, { claimed: 5, read: 5, answered: 0, failed: 5 }, 2000);
  expect([pace.batch, batchesAtOnce(pace, { concurrency: 3 })]).toEqual([10, 1]);
});
