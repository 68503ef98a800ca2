import { expect, test } from 'vitest';
import { HEADING, moveCursor } from './cursor.ts';

const extent = { rows: 100, columns: [0, 1, 4], page: 10 };

test.each([
  ['ArrowDown', [99, 0], [99, 0]],
  ['ArrowUp', [0, 1], [HEADING, 1]],
  ['k', [HEADING, 1], [HEADING, 1]],
  ['PageUp', [4, 0], [0, 0]],
  ['PageDown', [95, 0], [99, 0]],
  ['End', [3, 1], [99, 1]],
  ['ArrowRight', [3, 1], [3, 4]],
  ['l', [3, 4], [3, 4]],
  ['ArrowLeft', [3, 4], [3, 1]],
])('%s from %j stays on cells that are shown', (key, [row, column], to) => {
  expect(moveCursor(key, { row, column }, extent)).toEqual({ row: to[0], column: to[1] });
});
