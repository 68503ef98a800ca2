import { expect, test } from 'vitest';
import { Pacer } from './pacer.ts';

test('a burst passes, later calls queue, and a flood is refused until the queue has drained', () => {
  const pacer = new Pacer(4, 500);
  const flood = Array.from({ length: 8 }, () => pacer.book(0));
  expect(flood).toEqual([0, 0, 0, 0, 250, 500, undefined, undefined]);
  expect(pacer.book(250)).toBe(500);
  expect(pacer.book(5000)).toBe(0);
});
