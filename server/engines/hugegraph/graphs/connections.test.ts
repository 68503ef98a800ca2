import { expect, test, vi } from 'vitest';
import { EngineError, NeedsRestart } from '../../engine.ts';
import { requireReads } from './connections.ts';

test('a broken connection needs a restart only if one of the reads fails', async () => {
  const touch = vi.fn();
  const check = () =>
    requireReads({ touch } as any, { space: 's', name: 'g' }, new AbortController().signal);
  await check();
  for (const [failing] of [...touch.mock.calls]) {
    touch.mockImplementation(async (path) => {
      if (path === failing) throw new EngineError('unavailable', 'no answer');
    });
    await expect(check()).rejects.toThrow(NeedsRestart);
  }
  expect.assertions(3);
});
