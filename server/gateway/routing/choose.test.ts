import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tableOf } from '../../../e2e/support/table.ts';
import type { TableSketch } from '../../../e2e/support/table.ts';
import type { Finding } from '../../contract/finding.ts';

import { ClusterState } from '../../contract/state/state.ts';
import type { Need } from '../../engines/protocol.ts';
import { candidates, choose, obstacle } from './choose.ts';

function stateOf(sketch: TableSketch) {
  const state = new ClusterState();
  for (const change of tableOf(sketch).changes) state.apply(change);
  return state;
}

const named = (name: string) => ({ space: 'DEFAULT', name });
const data: Need = { graphs: [named('g')], provisioner: false, port: 'rest' };
const script: Need = { ...data, port: 'gremlin' };
const task: Need = { ...data, provisioner: true };
const silent = { presence: 'silent' } as const;
const stale = { binding: { state: 'STALE' } } as const;
const declared = { presence: 'declared', binding: null, capabilities: null } as const;
const crossed = { findings: [{ kind: 'answersCrossed' } as Finding] };
const EARLIER = randomUUID();
const inherited = { predecessor: EARLIER, binding: { incarnation: EARLIER } };
const idle = { reachable: () => true, load: () => 0 };

test.each<[string, TableSketch, Need, string]>([
  ['every ready replica', { replicas: { a: {}, b: {} } }, data, 'ab'],
  ['none that is stale', { replicas: { a: stale, b: {} } }, data, 'b'],
  [
    'none that is loading or failed',
    { replicas: { a: { binding: null }, b: { binding: { state: 'FAILED' } } } },
    data,
    '',
  ],
  [
    'none of an earlier generation',
    { replicas: { a: { binding: { generation: 1 } }, b: {} } },
    data,
    'b',
  ],
  [
    'none proven by an earlier incarnation',
    { replicas: { a: { binding: { incarnation: randomUUID() } } } },
    data,
    '',
  ],
  [
    'one whose new agent has yet to report, when no other is good',
    { replicas: { a: inherited, b: stale } },
    data,
    'a',
  ],
  ['no such one beside a proven one', { replicas: { a: inherited, b: {} } }, data, 'b'],
  ['none that is draining, even the last', { replicas: { a: { draining: true } } }, data, ''],
  ['none that is down, even the last', { replicas: { a: { presence: 'down' } } }, data, ''],
  ['no silent one beside a live one', { replicas: { a: silent, b: {} } }, data, 'b'],
  [
    'the silent ones when no other is good',
    { replicas: { a: silent, b: stale, c: silent } },
    data,
    'ac',
  ],
  [
    'no silent one known stale',
    { replicas: { a: { ...silent, ...stale }, b: { ...silent, binding: { generation: 1 } } } },
    data,
    '',
  ],
  ['no declared one', { replicas: { a: declared } }, data, ''],
  [
    'a declared one when the settings allow it',
    { settings: { routeToUnknown: true }, replicas: { a: {}, b: declared } },
    data,
    'ab',
  ],
  [
    'none before the graph is published',
    {
      graphs: { g: { phase: 'preparing' } },
      settings: { routeToUnknown: true },
      replicas: { a: {}, b: declared },
    },
    data,
    '',
  ],
  [
    'none once it is being dropped',
    { graphs: { g: { phase: 'deleting' } }, replicas: { a: {} } },
    data,
    '',
  ],
  [
    'none unless every graph is there',
    { replicas: { a: {} } },
    { ...script, graphs: [named('g'), named('h')] },
    '',
  ],
  ['only the master for a task', { replicas: { a: {}, b: {} } }, task, 'a'],
  ['a silent master for a task', { replicas: { a: silent, b: {} } }, task, 'a'],
  ['no stale master for a task', { replicas: { a: stale, b: {} } }, task, ''],
  ['a stale one when no graph is named', { replicas: { a: stale } }, { ...data, graphs: [] }, 'a'],
  [
    'none without a Gremlin port for a script',
    { replicas: { a: { gremlinUrl: null }, b: {} } },
    script,
    'b',
  ],
  [
    'no crossed one for a script while another is good',
    { replicas: { a: crossed, b: {} } },
    script,
    'b',
  ],
  ['a crossed one for REST', { replicas: { a: crossed, b: {} } }, data, 'ab'],
])('candidates are %s', (_, sketch, need, ids) => {
  expect(
    candidates(stateOf(sketch), need, () => true)
      .map(({ replica }) => replica.id)
      .join(''),
  ).toBe(ids);
});

test('a silent replica serves when the live one refuses connections', () => {
  const view = { ...idle, reachable: (address: string) => address !== 'http://b:8080' };
  expect(choose(stateOf({ replicas: { a: silent, b: {} } }), data, view, 0)?.replica.id).toBe('a');
});

test('the least loaded replica is chosen, and equals take turns', () => {
  const state = stateOf({ replicas: { a: {}, b: {}, c: {} } });
  const view = { ...idle, load: (address: string) => (address === 'http://b:8080' ? 1 : 0) };
  expect([0, 1, 2].map((tiebreak) => choose(state, data, view, tiebreak)?.replica.id)).toEqual([
    'a',
    'c',
    'c',
  ]);
  expect([0, 1, 2].map((tiebreak) => choose(state, data, idle, tiebreak)?.replica.id)).toEqual([
    'a',
    'b',
    'c',
  ]);
});

test('whatever the table, a chosen replica has proven the current schema and is in service', () => {
  const replica = fc.record({
    presence: fc.constantFrom('live', 'silent', 'down', 'declared'),
    draining: fc.boolean(),
    binding: fc.option(
      fc.record({
        state: fc.constantFrom('READY', 'READY', 'STALE', 'FAILED', 'LOADING'),
        generation: fc.constantFrom(1, 2, 2),
      }),
    ),
  });
  const replicas = fc.record({ a: replica, b: replica, c: replica });
  fc.assert(
    fc.property(
      replicas,
      fc.constantFrom('balanced', 'pinned'),
      fc.nat(),
      (all, routing, tiebreak) => {
        const good = Object.entries(all).filter(
          ([, { presence, draining, binding }]) =>
            ['live', 'silent'].includes(presence) &&
            !draining &&
            binding?.state === 'READY' &&
            binding.generation === 2,
        );
        const chosen = choose(
          stateOf({ replicas: all, settings: { routing } }),
          data,
          idle,
          tiebreak,
        );
        expect(good.length ? good.map(([id]) => id) : [undefined]).toContain(chosen?.replica.id);
      },
    ),
    { numRuns: 1000 },
  );
});

const pinned = { binding: { pinned: true } };

test.each<[string, TableSketch, number]>([
  ['no replica needs pinning', { replicas: { a: {}, b: {}, c: {} } }, 3],
  ['one replica needs pinning', { replicas: { a: {}, b: pinned, c: {} } }, 1],
  [
    'the one that needs it is drained',
    { replicas: { a: {}, b: { ...pinned, draining: true }, c: {} } },
    2,
  ],
  [
    'nothing is known of the servers',
    { settings: { routeToUnknown: true }, replicas: { a: declared, b: declared } },
    1,
  ],
])('where %s, a graph is spread as far as is safe', (_, sketch, count) => {
  const state = stateOf(sketch);
  const chosen = [0, 1, 2].map((tiebreak) => choose(state, data, idle, tiebreak)!.address);
  expect(new Set(chosen).size).toBe(count);
});

describe('pinned routing', () => {
  const names = Array.from({ length: 300 }, (_, n) => `g${n}`);
  const graphs = Object.fromEntries(names.map((name) => [name, {}]));
  function homes(replicas: TableSketch['replicas'], need = data) {
    const state = stateOf({ settings: { routing: 'pinned' }, replicas, graphs });
    const view = { ...idle, load: () => Math.random() };
    return names.map(
      (name) =>
        choose(state, { ...need, graphs: [named(name)] }, view, Math.floor(Math.random() * 9))
          ?.replica.id,
    );
  }
  const usual = homes({ a: {}, b: {}, c: {} });

  test('agrees among gateways and ports, whatever the load', () => {
    expect(homes({ c: {}, a: {}, b: {} }, script)).toEqual(usual);
  });

  test('spreads the graphs', () => {
    for (const id of 'abc') expect(usual.filter((home) => home === id).length).toBeGreaterThan(70);
  });

  test('moves only the graphs of a replica that fails', () => {
    const after = homes({ a: {}, b: { presence: 'down' }, c: {} });
    usual.forEach((home, at) => expect(home === 'b' ? ['a', 'c'] : [home]).toContain(after[at]));
  });
});

test.each<[TableSketch, Need, string]>([
  [{ replicas: { a: stale } }, data, 'DEFAULT/g, which is DEGRADED'],
  [{ replicas: { a: stale, b: {} } }, task, 'the master'],
  [{ replicas: { a: { gremlinUrl: null } } }, script, 'Gremlin port'],
  [{ replicas: { a: {} } }, data, 'accepting connections'],
  [{ replicas: { a: {} }, graphs: {} }, data, 'whether the graph DEFAULT/g exists'],
])('a refusal names its obstacle (%#)', (sketch, need, words) => {
  expect(obstacle(stateOf(sketch), need)).toContain(words);
});
