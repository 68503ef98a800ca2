import { expect, test } from 'vitest';
import { lagWords, spanWords } from './figures.ts';

test('a short time never reads as none', () => {
  expect([0.2, 499, 1000, 90_000].map(spanWords)).toEqual(['1 ms', '499 ms', '1s', '2m']);
  expect([null, 0, 200].map(lagWords)).toEqual(['Not followed', 'Caught up', '200 ms']);
});
