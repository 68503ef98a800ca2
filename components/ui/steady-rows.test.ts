import { expect, test } from 'vitest';
import { holdRows } from './steady-rows.ts';

const rows = (keys: Iterable<string>, item: string) =>
  [...keys].map((key) => ({ key, item, gone: false }));

test('rows keep their places and take new contents, and one that left is marked', () => {
  expect(holdRows(rows('abc', 'old'), rows('dca', 'new'))).toEqual([
    { key: 'a', item: 'new', gone: false },
    { key: 'b', item: 'old', gone: true },
    { key: 'c', item: 'new', gone: false },
    { key: 'd', item: 'new', gone: false },
  ]);
});

test('a list that is held for ever stays bounded', () => {
  let shown = rows([], '');
  for (let count = 0; count < 1000; count++) shown = holdRows(shown, rows([`${count}`], ''));
  expect(shown.length).toBeLessThanOrEqual(200);
  expect(shown.at(-1)).toMatchObject({ key: '999', gone: false });
});
