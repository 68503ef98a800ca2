import { expect, onTestFinished, test, vi } from 'vitest';
import { pause } from './pause.ts';
import { Slots } from './slots.ts';

test('calls take turns, and one that gave up is never begun and costs no slot', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const slots = new Slots(1, { ms: 150, error: () => new Error('busy') });
  const begun: string[] = [];
  const call = (name: string) =>
    slots
      .use(() => (begun.push(name), pause(100)))
      .then(
        () => 'done',
        (error) => error.message,
      );
  const outcomes = Promise.all(['a', 'b', 'c'].map(call));
  await vi.runAllTimersAsync();
  expect(await outcomes).toEqual(['done', 'done', 'busy']);
  void call('d');
  expect(begun).toEqual(['a', 'b', 'd']);
});
