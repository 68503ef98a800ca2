import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { EngineError } from '../../engine.ts';
import { ErrorAnswer } from '../client/failures.ts';
import { StoreWatch } from './store-watch.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

async function watched(mayWrite = true) {
  const [touch, run] = [vi.fn(), vi.fn()];
  const watch = new StoreWatch({ touch, gremlin: { run }, tested: true } as any);
  Object.assign(watch, { graph: { space: 's', name: 'g' }, mayWrite });
  const probe = () =>
    watch.requireStores(new AbortController().signal).then(
      () => 'serves',
      (error) => error.message,
    );
  expect(await probe()).toBe('serves');
  return { touch, run, probe };
}

const LOST = new ErrorAnswer('unavailable', 'StatusRuntimeException: UNAVAILABLE', 500, '');
const BEHIND = expect.stringContaining('replays its log');

test('after a store was lost, the server is out until a write is made in time', async () => {
  const { touch, run, probe } = await watched();
  touch.mockRejectedValueOnce(LOST);
  run.mockRejectedValueOnce(new EngineError('unavailable', 'no answer'));
  run.mockImplementationOnce(() => vi.advanceTimersByTime(10_000));
  expect([await probe(), await probe(), await probe(), await probe()]).toEqual([
    expect.stringContaining('cannot reach a store'),
    BEHIND,
    BEHIND,
    'serves',
  ]);
});

test('it writes at the start and after a gap between probes, and not otherwise', async () => {
  const { run, probe } = await watched();
  const writes = [];
  for (const gapMs of [1000, 1000, 5000, 1000]) {
    vi.advanceTimersByTime(gapMs);
    await probe();
    writes.push(run.mock.calls.length);
  }
  expect(writes).toEqual([1, 1, 2, 2]);
});

test('a server that refuses the script is not kept out', async () => {
  const { run, probe } = await watched();
  vi.advanceTimersByTime(5000);
  run.mockRejectedValue(new EngineError('refused', 'No such property'));
  expect(await probe()).toBe('serves');
});

test('an observed cluster gets no write', async () => {
  expect((await watched(false)).run).not.toHaveBeenCalled();
});
