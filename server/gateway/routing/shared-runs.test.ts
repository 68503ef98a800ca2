import { expect, test } from 'vitest';
import { SharedRuns } from './shared-runs.ts';

test('callers share a lookup, but never one that began before they came', async () => {
  const runs = new SharedRuns<number>();
  let begun = 0;
  const ask = (key: string) => runs.share(key, () => Promise.resolve(++begun));
  expect(await Promise.all([ask('a'), ask('a'), ask('a'), ask('b')])).toEqual([1, 3, 3, 2]);
  expect(await ask('a')).toBe(4);
});
