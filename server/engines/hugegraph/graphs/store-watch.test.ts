import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { EngineError, StorageLost } from '../../engine.ts';
import { ErrorAnswer } from '../client/failures.ts';
import { StoreWatch } from './store-watch.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const { signal } = new AbortController();
const LOST = new ErrorAnswer('unavailable', 'StatusRuntimeException: UNAVAILABLE', 500, '');

function watched() {
  const [touch, run] = [vi.fn(), vi.fn().mockResolvedValue(true)];
  const watch = new StoreWatch({ touch, gremlin: { run }, tested: true } as any);
  const probe = () => watch.requireStores(signal);
  const prove = (name, more = {}) => {
    const known = { origin: 'created', wasReady: true, nameDroppedAt: null };
    const graph = { space: 's', name, uid: name, settings: { observe: false }, ...known, ...more };
    return watch.catchUp(graph as any, signal);
  };
  const written = () => run.mock.calls.map(([, { graph }]) => graph.name).join('');
  return { touch, run, probe, prove, written };
}

test('each graph gets one write, and another after a store was lost', async () => {
  const { touch, probe, prove, written } = watched();
  for (const name of 'abab') await prove(name);
  await probe();
  expect(written()).toBe('ab');
  touch.mockRejectedValueOnce(LOST);
  await expect(probe()).rejects.toThrow(StorageLost);
  await probe();
  for (const name of 'abab') await prove(name);
  expect(written()).toBe('abab');
});

test('a gap between probes fails one of them, and voids the writes', async () => {
  const { probe, prove, written } = watched();
  await prove('a');
  vi.advanceTimersByTime(3000);
  await probe();
  vi.advanceTimersByTime(5000);
  await expect(probe()).rejects.toThrow('unwatched');
  await probe();
  await prove('a');
  expect(written()).toBe('aa');
});

test('a write that began before a store was lost does not count', async () => {
  const { touch, run, probe, prove, written } = watched();
  touch.mockRejectedValueOnce(LOST);
  run.mockImplementationOnce(() => expect(probe()).rejects.toThrow(StorageLost));
  await prove('a');
  await prove('a');
  expect(written()).toBe('aa');
});

test('a write that is refused, or takes as long as a store waits, fails the proof', async () => {
  const { run, prove } = watched();
  run.mockRejectedValueOnce(new ErrorAnswer('refused', 'No such property', 500, ''));
  await expect(prove('a')).rejects.toThrow('No such property');
  run.mockImplementationOnce(async (_script, _subject, deadline) => {
    vi.advanceTimersByTime(9999);
    if (deadline.aborted) throw new EngineError('unavailable', 'no answer');
  });
  await expect(prove('a')).rejects.toThrow('made no write');
});

test('of new graphs, only one whose name was dropped gets a write, and an observed one never', async () => {
  const { prove, written } = watched();
  await prove('a', { wasReady: false });
  await prove('b', { wasReady: false, nameDroppedAt: '2027-01-01T00:00:00Z' });
  await prove('c', { wasReady: false, origin: 'adopted' });
  await prove('d', { settings: { observe: true } });
  expect(written()).toBe('bc');
});
