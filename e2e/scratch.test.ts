import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/scratch.ts';

test('scratch folders are inside the one that the run removes at its end', () => {
  const folder = scratchFolder();
  expect([existsSync(folder), dirname(folder)]).toEqual([
    true,
    process.env.GRAPHWARDEN_TEST_SCRATCH,
  ]);
});
