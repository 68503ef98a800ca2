import { expect, test } from 'vitest';
import { tableOf } from '../../../e2e/support/table.ts';
import type { TableSketch } from '../../../e2e/support/table.ts';
import type { Graph } from '../graph.ts';
import { ClusterState } from './state.ts';
import { judgeWait } from './wait.ts';

function statusOf(
  b: TableSketch['replicas'][string],
  graph: Partial<Graph> = {},
  others: TableSketch['replicas'] = { a: {}, c: {} },
) {
  const state = new ClusterState();
  for (const change of tableOf({ replicas: { ...others, b }, graphs: { g: graph } }).changes)
    state.apply(change);
  return state.statusOf(state.graphNamed({ space: 'DEFAULT', name: 'g' })!);
}

const failed = { binding: { state: 'FAILED', error: 'no disk' } } as const;
const fresh = { wasReady: false };

test.each<[string, Parameters<typeof statusOf>, string]>([
  ['ready everywhere', [{}], 'READY 3/3 READY'],
  ['being prepared', [{ binding: null }, { phase: 'preparing', ...fresh }], 'PENDING 2/3 LOADING'],
  ['new, and loading on one', [{ binding: null }, fresh], 'CREATING 2/3 LOADING'],
  ['once ready, and loading on one', [{ binding: null }], 'DEGRADED 2/3 LOADING'],
  [
    'reported by an earlier incarnation',
    [{ binding: { incarnation: 'earlier' } }],
    'DEGRADED 2/3 LOADING',
  ],
  ['proven at an older generation', [{ binding: { generation: 1 } }], 'DEGRADED 2/3 STALE'],
  ['failed on a live replica', [failed], 'FAILED 2/3 FAILED'],
  ['failed on a draining replica', [{ ...failed, draining: true }], 'READY 2/2 FAILED'],
  ['on a replica that is lost', [{ presence: 'silent' }], 'DEGRADED 2/2 LOST'],
  ['failed on a replica that is then lost', [{ ...failed, presence: 'down' }], 'DEGRADED 2/2 LOST'],
  ['made while a replica was lost', [{ presence: 'down', binding: null }], 'DEGRADED 2/2 LOST'],
  [
    'on a replica that was drained and then lost',
    [{ presence: 'silent', draining: true }],
    'READY 2/2 LOST',
  ],
  [
    'beside a replica with no agent',
    [{ presence: 'declared', binding: null }],
    'READY 2/2 UNKNOWN',
  ],
  [
    'new, with no replica that reports',
    [{ presence: 'declared', binding: null }, fresh, {}],
    'CREATING 0/0 UNKNOWN',
  ],
  ['being dropped', [{}, { phase: 'deleting' }], 'DROPPING 3/3 READY'],
  ['being rolled back', [{}, { phase: 'deleting', error: 'refused' }], 'FAILED 3/3 READY'],
])('a graph that is %s', (_, sketch, expected) => {
  const { state, ready, total, replicas } = statusOf(...sketch);
  expect(`${state} ${ready}/${total} ${replicas.find(({ id }) => id === 'b')!.state}`).toBe(
    expected,
  );
});

test('a binding shows only a generation that it has proven', () => {
  const generationOf = (binding: object) => statusOf({ binding }).replicas[1].generation;
  expect([{}, { generation: 1 }, { state: 'STALE' }].map(generationOf)).toEqual([2, 1, null]);
});

test('a failed graph names the replica and its error', () => {
  expect(statusOf(failed).error).toBe('b: no disk');
});

test.each<[string, Parameters<typeof statusOf>, string]>([
  ['all are ready', [{}], 'met met met'],
  ['one of three is loading', [{ binding: null }], 'met met open'],
  ['one of two is loading', [{ binding: null }, {}, { a: {} }], 'met open open'],
  ['one of three has failed', [failed], 'met met impossible'],
  [
    'two of three have failed',
    [failed, {}, { a: failed, c: { binding: null } }],
    'open impossible impossible',
  ],
  ['one is lost', [{ presence: 'silent' }], 'met met met'],
  ['none is live', [{ presence: 'silent' }, {}, {}], 'open open open'],
])('the waits one, quorum and all, when %s', (_, sketch, expected) => {
  const status = statusOf(...sketch);
  expect(
    (['one', 'quorum', 'all'] as const).map((level) => judgeWait(level, status)).join(' '),
  ).toBe(expected);
});
