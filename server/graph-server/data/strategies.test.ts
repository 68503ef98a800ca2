import { expect, test } from 'vitest';
import { combine } from './strategies.ts';

test.each<[any, any, unknown, unknown, unknown]>([
  ['SUM', 'LONG', Number.MAX_SAFE_INTEGER, 2, 9007199254740993n],
  ['SUM', 'LONG', 9007199254740993n, -9007199254740992n, 1],
  ['SUM', 'DOUBLE', 0.5, 0.25, 0.75],
  [
    'BIGGER',
    'DATE',
    '2024-01-02 00:00:00.000',
    '2023-12-31 00:00:00.000',
    '2024-01-02 00:00:00.000',
  ],
  ['SMALLER', 'LONG', 9007199254740993n, 10, 10],
  ['APPEND', 'INT', [1, 2], [2], [1, 2, 2]],
  ['UNION', 'INT', [1, 2], [2, 3], [1, 2, 3]],
  ['INTERSECTION', 'INT', [1, 2], [2, 3], [2]],
  ['ELIMINATE', 'INT', [1, 2, 2], [2, 3], [1]],
  ['OVERRIDE', 'TEXT', 'a', 'b', 'b'],
])('%s of %s', (how, data_type, old, given, merged) => {
  const cardinality = Array.isArray(old) ? 'LIST' : 'SINGLE';
  expect(
    combine(how, { id: 1, name: 'p', user_data: {}, data_type, cardinality }, old, given),
  ).toEqual(merged);
});
