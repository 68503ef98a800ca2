import { expect, test } from 'vitest';
import { readValue } from './values.ts';

const read = (data_type, value, cardinality: any = 'SINGLE') =>
  readValue({ id: 1, name: 'p', user_data: {}, data_type, cardinality }, value, 'p');

test.each([
  ['BYTE', -128, -128],
  ['INT', 2 ** 31 - 1, 2 ** 31 - 1],
  ['LONG', -(2n ** 63n), -(2n ** 63n)],
  ['FLOAT', 0.1, 0.1],
  ['FLOAT', 16_777_217, 16_777_216],
  ['DOUBLE', 10n ** 30n, 1e30],
  ['DATE', '2024-02-29', '2024-02-29 00:00:00.000'],
  ['DATE', '2024-02-29 13:14:15', '2024-02-29 13:14:15.000'],
  ['DATE', 1, '1970-01-01 00:00:00.001'],
  ['UUID', '0123456789ABCDEF0123456789abcdef', '01234567-89ab-cdef-0123-456789abcdef'],
  ['BLOB', '0x00ff', 'AP8='],
  ['BLOB', [0, -1], 'AP8='],
  ['BLOB', 'AP8=', 'AP8='],
  ['BOOLEAN', false, false],
  ['TEXT', '', ''],
  ['OBJECT', { a: [null] }, { a: [null] }],
])('%s takes %s', (type, given, stored) => {
  expect(read(type, given)).toEqual(stored);
});

test.each([
  ['BYTE', 128],
  ['INT', 2 ** 31],
  ['INT', 1.5],
  ['INT', '1'],
  ['LONG', 2n ** 63n],
  ['LONG', 1e18],
  ['FLOAT', 1e39],
  ['DATE', '2023-02-29'],
  ['DATE', 'yesterday'],
  ['DATE', 9e15],
  ['UUID', 'abc'],
  ['BLOB', 'not base64!'],
  ['BLOB', [256]],
  ['BOOLEAN', 'true'],
  ['TEXT', 1],
  ['TEXT', ['a']],
  ['OBJECT', null],
])('%s refuses %s', (type, given) => {
  expect(() => read(type, given)).toThrow(new RegExp(`^p: must be .*\\(${type}\\)$`));
});

test('a list keeps repeats, a set does not, and a bad item is named', () => {
  expect(read('INT', [2, 1, 2], 'LIST')).toEqual([2, 1, 2]);
  expect(read('INT', 2, 'LIST')).toEqual([2]);
  expect(
    read(
      'OBJECT',
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
      'SET',
    ),
  ).toEqual([{ a: 1, b: 2 }]);
  expect(() => read('INT', [1, 'x'], 'SET')).toThrow('p.1: must be a whole number');
});
