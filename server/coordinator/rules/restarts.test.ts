import { expect, test } from 'vitest';
import { tableOf } from '../../../e2e/support/table.ts';
import type { TableSketch } from '../../../e2e/support/table.ts';
import { ClusterState } from '../../contract/state/state.ts';
import { Draft } from '../draft.ts';
import { cancelRestart, grantRestart } from './restarts.ts';

const failed = { binding: { state: 'FAILED' } } as const;
const restarting = { draining: true, planned: 'restart' } as const;

function ask(sketch: TableSketch, certain: boolean, forGraph = true) {
  const state = new ClusterState();
  for (const change of tableOf(sketch).changes) state.apply(change);
  const draft = new Draft('local', state, {
    actor: 'test',
    now: 0,
    revision: 0,
    leaseOf: () => undefined,
  });
  const incarnation = state.replicas.get('a')!.incarnation!;
  const [graph] = forGraph ? state.graphs.keys() : [];
  return { draft, incarnation, granted: grantRestart(draft, 'a', { incarnation, graph, certain }) };
}

test.each<[string, TableSketch, boolean, boolean]>([
  ['fails where another serves', { replicas: { a: failed, b: {} } }, false, true],
  ['fails as the others do', { replicas: { a: failed, b: failed } }, false, false],
  [
    'fails as the others do, for want of a restart',
    { replicas: { a: failed, b: failed } },
    true,
    true,
  ],
  ['fails while another restarts', { replicas: { a: failed, b: restarting, c: {} } }, true, false],
  ['alone serves a graph', { replicas: { a: {}, b: failed } }, true, false],
  [
    'serves a graph beside a lost replica',
    { replicas: { a: {}, b: { presence: 'silent' } } },
    true,
    false,
  ],
  [
    'was drained by an operator',
    { replicas: { a: { ...failed, draining: true }, b: {} } },
    true,
    false,
  ],
  ['has leave already', { replicas: { a: { ...failed, ...restarting }, b: {} } }, true, true],
  [
    'is only observed',
    { settings: { observe: true }, replicas: { a: failed, b: {} } },
    true,
    false,
  ],
])('a server that %s', (_, sketch, certain, granted) => {
  expect(ask(sketch, certain).granted).toBe(granted);
});

test.each([
  ['tasksBlocked', {}, true],
  ['tasksBlocked', failed, false],
  ['dropMissed', {}, false],
])('a server that reports %s, beside %j', (kind, b, granted) => {
  const findings = [{ kind, summary: 'It is ill.' }] as never;
  expect(ask({ replicas: { a: { findings }, b } }, true, false).granted).toBe(granted);
});

test('leave drains the replica, until its agent gives up', () => {
  const { draft, incarnation } = ask({ replicas: { a: failed, b: {} } }, true);
  expect(draft.state.replicas.get('a')).toMatchObject(restarting);
  cancelRestart(draft, 'a', incarnation);
  expect(draft.state.replicas.get('a')).toMatchObject({ draining: false, planned: null });
});
