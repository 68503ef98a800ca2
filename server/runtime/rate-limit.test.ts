import { expect, test } from 'vitest';
import { RateLimit } from './rate-limit.ts';

test('a key gets its burst, then its rate, and is told how long to wait', () => {
  const limit = new RateLimit({ perSecond: 0.5, burst: 2 });
  const take = (key: string, ...times: number[]) => times.map((now) => limit.take(key, now));
  expect(take('a', 0, 0, 0, 1000, 2000, 2000)).toEqual([0, 0, 2, 1, 0, 2]);
  expect(take('b', 2000)).toEqual([0]);
  expect(take('a', 1e6, 1e6, 1e6)).toEqual([0, 0, 2]);
});

test('any number of keys fit its bound, and do not free one that keeps calling', () => {
  const limit = new RateLimit({ perSecond: 1, burst: 1 }, 10);
  limit.take('busy', 0);
  for (let key = 0; key < 1000; key++) {
    limit.take(String(key), 0);
    expect(limit.take('busy', 0)).toBe(1);
  }
  expect(limit.size).toBe(10);
});
