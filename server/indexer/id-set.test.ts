import { expect, test } from 'vitest';
import { IdSet } from './id-set.ts';

test('it has every id that was added, and none of their neighbours', () => {
  const set = new IdSet();
  const ids = Array.from({ length: 400_000 }, (_, n) => (n * 4096).toString(36));
  const added = ids.filter((_, place) => place % 2);
  expect(set.has('')).toBe(false);
  for (const id of added) set.add(id);
  expect(ids.filter((id) => set.has(id)).join()).toBe(added.join());
  expect(set.has(`${added[0]}\0`)).toBe(false);
  set.add('late');
  expect([set.has('late'), set.has(added[7])]).toEqual([true, true]);
});
