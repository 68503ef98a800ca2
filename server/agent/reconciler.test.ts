import { expect, test, vi } from 'vitest';
import { tableOf } from '../../e2e/support/table.ts';
import { ClusterState } from '../contract/state/state.ts';
import { Reconciler } from './reconciler.ts';

test('a release, which may delete by name, stops when the lease lapses', async () => {
  const state = new ClusterState();
  const graphs = { g: { phase: 'releasing' as const, unreleased: ['a'] } };
  for (const change of tableOf({ replicas: { a: {} }, graphs }).changes) state.apply(change);
  const [lease, running] = [new AbortController(), new AbortController()];
  const release = vi.fn<(graph: unknown, signal: AbortSignal) => Promise<void>>(
    () => new Promise(() => {}),
  );
  const session = {
    membership: { incarnation: 'first', capabilities: { fencedDeletes: false } },
    params: { replica: 'a' },
    leased: lease.signal,
  };
  const parts = { admin: { release }, mirror: { state }, session };
  new Reconciler(parts as never, running.signal).wake({ space: 'DEFAULT', name: 'g' });

  await expect.poll(() => release.mock.calls).toHaveLength(1);
  const [[, signal]] = release.mock.calls;
  expect(signal.aborted).toBe(false);
  lease.abort();
  expect(signal.aborted).toBe(true);
  running.abort();
});
