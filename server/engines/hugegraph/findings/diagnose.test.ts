import { afterEach, expect, test, vi } from 'vitest';
import { ErrorAnswer } from '../client/failures.ts';
import { diagnosis } from './diagnose.ts';

afterEach(() => void vi.useRealTimers());

test.each([
  ['a drop that a store holds up for 10 s is not missed', 10_500, []],
  ['one that the server never finishes is', Infinity, ['dropMissed']],
])('%s', async (_, openMs, kinds) => {
  vi.useFakeTimers();
  const closesAt = performance.now() + openMs;
  const self = {
    started: async () => {},
    gremlin: { overRest: async () => true, run: async () => false },
    touch: () => Promise.reject(new ErrorAnswer('refused', 'It is from no file', 415, '')),
    async get(path: string) {
      if (path !== '/metrics/backend') return { graphs: [] };
      return performance.now() < closesAt ? { 'DEFAULT-old': {} } : {};
    },
  };
  const diagnose = diagnosis({ self, peers: [] } as never, '1.7.0');
  const check = async () => (await diagnose(new AbortController().signal)).map(({ kind }) => kind);
  const first = check();
  await vi.runAllTimersAsync();
  expect(await first).toEqual(kinds);
  // No timer runs now, so this would hang if it waited again.
  expect(await check()).toEqual(kinds);
});
