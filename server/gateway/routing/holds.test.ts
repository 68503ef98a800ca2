import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { aborted } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import { Caller } from '../http/caller.ts';
import { Holds } from './holds.ts';

const callerWith = (length: number) =>
  Object.assign(
    new Caller(
      { headers: {}, socket: {} } as any,
      new EventEmitter() as any,
      { begin() {} } as any,
      null!,
    ),
    {
      body: { length },
    },
  );

test.each([
  ['count', bounds.heldRequests, 0],
  ['bytes', bounds.heldBytes / bounds.wholeBodyBytes, bounds.wholeBodyBytes],
])('holding is bounded by %s, and a caller who leaves frees a place', async (_, most, size) => {
  const stop = new AbortController();
  const holds = new Holds(60_000, stop.signal);
  const callers = Array.from({ length: most }, () => callerWith(size));
  const held = callers.map((caller) => holds.hold(caller, aborted));
  await expect(holds.hold(callerWith(size), aborted)).rejects.toMatchObject({
    problem: { status: 503 },
  });

  callers[0].response.emit('close');
  await held[0];
  expect(await holds.hold(callerWith(size), async () => 'held')).toBe('held');

  stop.abort();
  await Promise.all(held);
  expect([holds.count, holds.bytes]).toEqual([0, 0]);
});

test("a request's holds do not add up", async () => {
  const holds = new Holds(20, new AbortController().signal);
  const caller = callerWith(0);
  await holds.hold(caller, aborted);
  await expect.poll(() => holds.leftMs(caller)).toBe(0);
  expect(await holds.hold(caller, async (signal) => signal.aborted)).toBe(true);
});
