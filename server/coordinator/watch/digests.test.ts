import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Event } from '../../contract/event.ts';
import type { Touch } from '../../contract/api/watch.ts';
import { DIGEST_MS, Digests, NAMED_TOUCHES } from './digests.ts';

const touch = (name: string | null, fields = {}) => ({
  kind: 'binding',
  cluster: 'big',
  graph: name,
  space: name && 'DEFAULT',
  name,
  replica: name && 'r1',
  ...fields,
});

function listen() {
  const sent: Touch[][] = [];
  const digests = new Digests((touched) => sent.push(touched), new AbortController().signal);
  return { sent, note: (event: object) => digests.note([{ ...event, value: {} } as Event]) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('the first event is sent at once, and those that follow share a digest', () => {
  const { sent, note } = listen();
  for (const name of 'abcb') note(touch(name));
  expect(sent).toEqual([[touch('a')]]);
  vi.advanceTimersByTime(10 * DIGEST_MS);
  expect(sent).toEqual([[touch('a')], [touch('b'), touch('c')]]);
});

test('a crowd is one touch that stands for all, and hides nothing of another kind or cluster', () => {
  const { sent, note } = listen();
  const others = [touch('x', { kind: 'alert' }), touch('y', { cluster: 'small' })];
  for (let count = 0; count < 50 * NAMED_TOUCHES; count++) note(touch(`g${count}`));
  others.forEach(note);
  vi.advanceTimersByTime(DIGEST_MS);
  expect(sent[1]).toEqual([touch(null), ...others]);
});
