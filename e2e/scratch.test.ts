import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort, scratchFolder } from './support/scratch.ts';

test('scratch folders are inside the one that the run removes at its end', () => {
  const folder = scratchFolder();
  expect([existsSync(folder), dirname(folder)]).toEqual([
    true,
    process.env.GRAPHWARDEN_TEST_SCRATCH,
  ]);
});

test('a port that is given out and still unbound is not given again, even by another copy of the module', async () => {
  vi.resetModules();
  const other = await import('./support/scratch.ts');
  const port = await freePort();
  const samePort = (port - 10_000 + 0.5) / 22_000;
  const random = vi.spyOn(Math, 'random').mockReturnValueOnce(samePort);
  onTestFinished(() => random.mockRestore());
  expect(await other.freePort()).not.toBe(port);
});
