import { expect, test } from 'vitest';
import { pointsOf } from './history.ts';

const sample = (second: number, backlog: number, oldestMs = 0) => ({
  at: new Date(second * 1000).toISOString(),
  backlog,
  oldestMs,
  inRate: 0,
  outRate: 0,
});
const drawn = (samples: ReturnType<typeof sample>[], from = 0, to = 100) =>
  pointsOf(samples, from * 1000, to * 1000)
    .map(([at, point]) => `${Math.round(at / 1000)}:${point?.backlog ?? '?'}`)
    .join(' ');

test('an index with no samples was idle throughout', () => {
  expect(drawn([])).toBe('0:0 100:0');
});

test('idle stretches are zero right up to a burst, and do not slope towards it', () => {
  expect(drawn([sample(10, 5), sample(12, 0), sample(60, 7), sample(62, 0)])).toBe(
    '0:0 8:0 10:5 12:0 58:0 60:7 62:0 100:0',
  );
});

test('a stretch that nobody sampled is blank, not zero', () => {
  expect(drawn([sample(10, 5), sample(60, 9)])).toBe('0:0 8:0 10:5 10:? 60:9 60:?');
  expect(drawn([sample(98, 5, 60_000)])).toBe('98:? 98:5');
});

test('a live sample that the history already covers is left out', () => {
  expect(drawn([sample(96, 1), sample(98, 2), sample(97, 9), sample(100, 3)], 95)).toBe(
    '96:1 98:2 100:3',
  );
});

test('one point before the window is kept, so that the line enters from its edge', () => {
  expect(drawn([sample(80, 1), sample(88, 2), sample(96, 3)], 90)).toBe('88:2 96:3');
});
