import { QueryClient, QueryObserver } from '@tanstack/react-query';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { EventSummary } from '../../server/contract/event.ts';
import { affects } from './reads.ts';
import { Refresher, ROUND_MS } from './refresher.ts';

const event = (fields = {}) =>
  ({
    kind: 'binding',
    cluster: 'local',
    space: 'DEFAULT',
    name: 'a',
    graph: 'uid-a',
    replica: 'r1',
    ...fields,
  }) as EventSummary;

/** A page that shows a counter. A fetch reads it at once, and answers `latencyMs` later. */
function page(latencyMs: number) {
  const client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity } } });
  const refresher = new Refresher(client, new AbortController().signal);
  const server = { value: 0, fetches: 0, latencyMs };
  const observer = new QueryObserver(client, {
    queryKey: ['listGraphs', { params: { cluster: 'local' } }],
    queryFn: () => {
      server.fetches++;
      return new Promise((resolve) => setTimeout(resolve, server.latencyMs, server.value));
    },
  });
  observer.subscribe(() => {});
  const change = (fields = {}) => {
    server.value++;
    refresher.note([event(fields)]);
  };
  return { server, refresher, change, shown: () => observer.getCurrentResult().data };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a thousand events in a second cost a few fetches, and the last one is shown', async () => {
  const { server, change, shown } = page(20);
  for (let ms = 0; ms < 1000; ms++) {
    change();
    await vi.advanceTimersByTimeAsync(1);
  }
  await vi.advanceTimersByTimeAsync(60_000);
  expect(shown()).toBe(1000);
  expect(server.fetches).toBeLessThanOrEqual(5);
});

test.each([
  ['the first fetch', 50],
  ['a refetch', 5000],
])('an event during %s is not lost', async (_, startMs) => {
  const { change, shown } = page(1000);
  await vi.advanceTimersByTimeAsync(startMs);
  change();
  await vi.advanceTimersByTimeAsync(500);
  change();
  await vi.advanceTimersByTimeAsync(5000);
  expect(shown()).toBe(2);
});

test('a read that is slower than a round still advances during a burst', async () => {
  const { change, shown } = page(3 * ROUND_MS);
  for (let count = 0; count < 100; count++) {
    change();
    await vi.advanceTimersByTimeAsync(ROUND_MS / 4);
  }
  expect(shown()).toBeGreaterThan(60);
});

test("another cluster's events fetch nothing", async () => {
  const { server, change } = page(20);
  await vi.advanceTimersByTimeAsync(100);
  change({ cluster: 'other' });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(server.fetches).toBe(1);
});

test('a reconnect replaces a first fetch that hangs', async () => {
  const { server, refresher, shown } = page(3_600_000);
  Object.assign(server, { value: 7, latencyMs: 10 });
  void refresher.refreshAll();
  await vi.advanceTimersByTimeAsync(100);
  expect(shown()).toBe(7);
});

const graphA = ['getGraph', { params: { cluster: 'local', space: 'DEFAULT', name: 'a' } }] as const;
const replica2 = ['getReplica', { params: { cluster: 'local', replica: 'r2' } }] as const;

test.each([
  ["a graph's own binding", graphA, {}, true],
  ["another graph's binding", graphA, { name: 'b' }, false],
  [
    'a replica, which every graph is on',
    graphA,
    { kind: 'replica', space: null, name: null },
    true,
  ],
  ['an alert', graphA, { kind: 'alert' }, false],
  ["another replica's binding", replica2, {}, false],
  ['a graph that another replica published', replica2, { kind: 'graph' }, true],
])('whether a read is affected by %s', (_, key, fields, expected) => {
  expect(affects(event(fields), key)).toBe(expected);
});
