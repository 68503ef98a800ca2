import { afterEach, expect, test, vi } from 'vitest';
import { blockedTasks } from './blocked-tasks.ts';

afterEach(() => void vi.useRealTimers());

test.each([
  ['threads that a closing frees as it gives up are not blocked', 30_500, []],
  ['those that go on waiting are', Infinity, ['tasksBlocked']],
])('%s', async (_, blockedMs, kinds) => {
  vi.useFakeTimers();
  const freeAt = performance.now() + blockedMs;
  const server = { gremlin: { run: async () => performance.now() < freeAt } } as never;
  const { signal } = new AbortController();
  const first = blockedTasks(server, [], signal);
  await vi.runAllTimersAsync();
  const found = await first;
  expect(found.map(({ kind }) => kind)).toEqual(kinds);
  // No timer runs now, so this would hang if it waited again.
  expect(await blockedTasks(server, found, signal)).toEqual(found);
});
