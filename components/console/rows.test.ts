import { expect, test } from 'vitest';
import { cellsOf, compare } from './rows.ts';

const answer = (rows: string[], more = {}) => ({ rows, error: null, more: false, ...more }) as any;

test('a long keeps its digits, and no property hides a field', () => {
  expect([...cellsOf('{"id":9007199254740993,"properties":{"name":"Ada"}}')]).toEqual([
    ['id', '9007199254740993'],
    ['name', 'Ada'],
  ]);
  expect(cellsOf('{"id":1,"properties":{"id":2}}').get('id')).toBe('1');
});

test('answers are compared whatever their order, and a row that comes twice counts twice', () => {
  expect(compare([answer(['1', '{"a":1,"b":2}']), answer(['{"b":2,"a":1}', '1'])])).toMatchObject({
    differ: false,
    partial: false,
  });
  expect(compare([answer(['1', '1', '2']), answer(['1', '3'])]).odd).toEqual([['1', '2'], ['3']]);
  expect(compare([answer(['1']), answer([], { error: 'not ready' })])).toMatchObject({
    differ: false,
    partial: true,
  });
});

test.each([
  ['"1"', '1'],
  ['"null"', 'null'],
  ['{}', '[]'],
  ['{"a":1}', '[["a",1]]'],
])('the answers %s and %s differ', (one, other) => {
  expect(compare([answer([one]), answer([other])]).differ).toBe(true);
});
