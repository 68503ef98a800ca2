import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { holdsWithin } from './poll.ts';

const { signal } = new AbortController();
beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

test.each([true, false])('a stall in the first look leaves it to the next: %s', async (next) => {
  const condition = vi.fn(async () => next);
  condition.mockImplementationOnce(async () => (vi.advanceTimersByTime(5000), false));
  expect(await holdsWithin(3000, signal, condition)).toBe(next);
  expect(condition).toHaveBeenCalledTimes(2);
});
