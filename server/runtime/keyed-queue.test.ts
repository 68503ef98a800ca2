import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { coalesce } from './coalesce.ts';
import { KeyedQueue } from './keyed-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A queue of one slot, whose runs end when the test says. */
function manualQueue(signal = new AbortController().signal) {
  const runs: string[] = [];
  const ends = new Map<string, (againMs?: number) => void>();
  const reconcile = (key: string) =>
    new Promise<number | undefined>((end) => runs.push(key) && ends.set(key, end));
  const end = (key: string, againMs?: number) => {
    ends.get(key)!(againMs);
    return vi.advanceTimersByTimeAsync(0);
  };
  return { runs, end, queue: new KeyedQueue(reconcile, { concurrency: 1, slowMs: 5000 }, signal) };
}

test('a key added many times while it runs, runs once more', async () => {
  const { queue, runs, end } = manualQueue();
  for (const key of 'aaaa') queue.add(key);
  await end('a');
  await end('a');
  expect([runs.join(''), queue.size]).toEqual(['aa', 0]);
});

test('urgent keys pass routine ones', async () => {
  const { queue, runs, end } = manualQueue();
  for (const key of 'abc') queue.add(key, 'routine');
  queue.add('c');
  await end('a');
  await end('c');
  expect(runs.join('')).toBe('acb');
});

test('a stuck key gives up its slot, and still does not run twice at once', async () => {
  const { queue, runs, end } = manualQueue();
  for (const key of 'aab') queue.add(key);
  await vi.advanceTimersByTimeAsync(5000);
  await end('b');
  expect(runs.join('')).toBe('ab');
});

test('a key runs again when it asked to, unless the queue has stopped', async () => {
  const stop = new AbortController();
  const { queue, runs, end } = manualQueue(stop.signal);
  queue.add('a');
  await end('a', 100);
  await vi.advanceTimersByTimeAsync(100);
  await end('a', 100);
  stop.abort();
  await vi.advanceTimersByTimeAsync(100);
  expect(runs.join('')).toBe('aa');
});

test('coalesced callers never get a run that began before their call', async () => {
  let runs = 0;
  const read = coalesce(() => Promise.resolve(++runs));
  expect(await Promise.all([read(), read(), read()])).toEqual([1, 2, 2]);
});
