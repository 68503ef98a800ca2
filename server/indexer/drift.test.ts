import { expect, test } from 'vitest';
import { sameDocument } from '../search/backend.ts';
import { findDrift } from './drift.ts';

/** Each list is what one element looks like on successive reads. Its last entry stays. */
async function drift(graph: (string | null)[], index: (string | null)[], queued = [false]) {
  const next = <T>(reads: T[]) => (reads.length > 1 ? reads.shift()! : reads[0]);
  const documents = async (reads: (string | null)[]) => {
    const value = next(reads);
    return [value === null ? null : [[value]]];
  };
  const views = {
    graph: () => documents(graph),
    index: () => documents(index),
    queued: async (ids: string[]) => new Set(next(queued) ? ids : []),
    same: sameDocument,
    settle: async () => {},
  };
  return (await findDrift(views, ['x'], await views.graph())).drift[0]?.kind;
}

test('a lasting difference is drift of its kind', async () => {
  expect([
    await drift(['a'], [null]),
    await drift(['a'], ['b']),
    await drift([null], ['b']),
  ]).toEqual(['missing', 'stale', 'orphaned']);
});

test.each<[string, ...Parameters<typeof drift>]>([
  ['an equal document', ['a'], ['a']],
  ['work that is queued', ['a'], [null], [true]],
  ['work that was confirmed between the reads', ['a'], ['b', 'a']],
  ['a write that came after the graph was read', ['a', 'b'], ['b']],
  ['a write that was queued after the queue was read', ['a'], ['b'], [false, true, false]],
  ['an element that went to and fro', ['a'], ['b', 'b', 'a']],
])('%s is no drift', async (_, ...reads) => {
  expect(await drift(...reads)).toBeUndefined();
});
