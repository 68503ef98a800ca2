import { expect, test, vi } from 'vitest';
import { BacklogGate } from './backlog-gate.ts';

test('counts only when enough tokens were drawn for the backlog to be full', async () => {
  const gate = new BacklogGate(100);
  const count = vi.fn(async () => 10);
  for (const token of [1000, 1050, 1089]) expect(await gate.isFull(token, count)).toBe(false);
  expect(count).toHaveBeenCalledTimes(1);
  expect(await gate.isFull(1090, async () => 100)).toBe(true);
  expect(await gate.isFull(1091, async () => 99)).toBe(false);
});

test('counts again after a count has failed', async () => {
  const gate = new BacklogGate(100);
  await expect(gate.isFull(1, () => Promise.reject(new Error('away')))).rejects.toThrow('away');
  expect(await gate.isFull(2, async () => 100)).toBe(true);
});
