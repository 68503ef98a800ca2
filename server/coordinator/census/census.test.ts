import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { Change, Event } from '../../contract/event.ts';
import { routes } from '../../contract/routes.ts';
import { ClusterState } from '../../contract/state/state.ts';
import { bindingState, graphState } from '../../contract/state/status.ts';
import { Census, tally } from './census.ts';
import { pageOfBindings, pageOfGraphs } from './lists.ts';

function world() {
  const state = new ClusterState();
  const census = new Census(state);
  function put(kind: Change['kind'], value: object, deleted = false) {
    const event = { kind, value, deleted } as Event;
    state.apply(event);
    census.note(event);
  }
  let uids = 0;
  const named = (name: string) => state.graphNamed({ space: 'DEFAULT', name });
  return {
    state,
    census,
    replica(id: string, presence = 'live', incarnation = 'i') {
      const replica = {
        id,
        presence,
        incarnation,
        since: '',
        draining: incarnation === 'drained',
        error: null,
      };
      put('replica', replica, presence === 'forgotten');
    },
    graph(name: string, phase = 'published', fields = {}) {
      const was = named(name);
      if (phase === 'gone') return was && put('graph', was, true);
      const uid = was?.uid ?? `uid${uids++}`;
      const usual = { generation: 1, wasReady: true, error: null, createdAt: '' };
      put('graph', { uid, space: 'DEFAULT', name, phase, ...usual, ...fields });
    },
    binding(name: string, replica: string, state = 'READY', incarnation = 'i') {
      const graph = named(name)?.uid;
      if (graph) put('binding', { graph, replica, state, incarnation, generation: 1 });
    },
    graphs: (query = {}) =>
      pageOfGraphs(census, routes.listGraphs.query.parse(query), ({ name }) => name),
    bindings(query = {}) {
      const page = pageOfBindings(state, census, routes.listBindings.query.parse(query));
      return { ...page, items: page.items.map(({ graph, id }) => `${graph.name}@${id}`) };
    },
  };
}

function readyWorld(graphs: string[], replicas: string[]) {
  const made = world();
  for (const id of replicas) made.replica(id);
  for (const name of graphs) {
    made.graph(name);
    for (const id of replicas) made.binding(name, id);
  }
  return made;
}

const NAMES = ['a', 'a2', 'a10', 'ab', 'b'];
const name = fc.constantFrom(...NAMES);
const replica = fc.constantFrom('r1', 'r2', 'r10');
const incarnation = fc.constantFrom('i', 'i', 'j', 'drained');
const phase = fc.constantFrom('published', 'published', 'preparing', 'releasing', 'gone');
const fields = fc.constantFrom({}, { generation: 2 }, { wasReady: false }, { error: 'Refused' });
const change = fc.oneof(
  fc.tuple(fc.constant('graph'), name, phase, fields),
  fc.tuple(
    fc.constant('binding'),
    name,
    replica,
    fc.constantFrom('READY', 'READY', 'FAILED', 'STALE'),
    incarnation,
  ),
  fc.tuple(
    fc.constant('replica'),
    replica,
    fc.constantFrom('live', 'live', 'silent', 'declared', 'forgotten'),
    incarnation,
  ),
);

test('after any changes, counts and pages equal those of a pass over everything', () => {
  const runs = fc.array(fc.array(change, { maxLength: 6 }), { minLength: 5, maxLength: 20 });
  fc.assert(
    fc.property(runs, fc.integer({ min: 1, max: 4 }), (runs, limit) => {
      const made = readyWorld(['a', 'ab', 'b'], ['r1', 'r10']);
      const { state, census } = made;
      for (const run of runs) {
        for (const [kind, ...args] of run) (made[kind] as (...args: unknown[]) => void)(...args);
        const all = NAMES.flatMap((name) => state.graphNamed({ space: 'DEFAULT', name }) ?? []);
        const states = all.map((graph) => state.statusOf(graph).state);
        const bindings = all
          .filter(({ phase }) => phase === 'published')
          .flatMap((graph) =>
            state
              .statusOf(graph)
              .replicas.map((one) => ({ ...one, key: `${graph.name}@${one.id}` })),
          );
        expect(census.graphs).toEqual(tally(graphState.options, states));
        for (const { id } of state.replicaList()) {
          const own = bindings.filter((one) => one.id === id).map((one) => one.state);
          expect(census.bindingsOn(id)).toEqual(tally(bindingState.options, own));
        }

        const faulty = bindings.filter((one) => ['FAILED', 'LOADING'].includes(one.state));
        for (const [list, filter, expected] of [
          [made.graphs, {}, all.map((graph) => graph.name)],
          [made.bindings, {}, bindings.map(({ key }) => key)],
          [made.bindings, { state: 'FAILED,LOADING' }, faulty.map(({ key }) => key)],
        ] as const) {
          let cursor: string | undefined;
          let offset = 0;
          do {
            const page = list({ ...filter, limit, cursor });
            expect(page.items).toEqual(expected.slice(offset, offset + limit));
            expect(page.total).toBe(expected.length);
            expect(list({ ...filter, limit, offset })).toEqual(page);
            cursor = page.next ?? undefined;
            offset += limit;
          } while (cursor);
          expect(offset).toBeGreaterThanOrEqual(expected.length);
        }
      }
    }),
    { numRuns: 40 },
  );
});

test('a name that is dropped and made again between two reads is listed once', () => {
  const made = readyWorld(['a', 'b'], ['r1']);
  made.graphs();
  made.graph('a', 'gone');
  made.graph('a', 'preparing');
  expect(made.graphs({ state: 'PENDING' }).items).toEqual(['a']);
  expect(made.graphs().items).toEqual(['a', 'b']);
});

test('a read looks again only at graphs that changed, or at one of each cohort', () => {
  const made = readyWorld(NAMES, ['r1', 'r2']);
  made.graphs();
  const statusOf = vi.spyOn(made.state, 'statusOf');
  made.binding('b', 'r1', 'STALE');
  made.binding('b', 'r2', 'FAILED');
  expect(made.graphs({ sort: 'trouble', limit: 1 }).items).toEqual(['b']);
  expect(made.bindings({ state: 'FAILED' }).items).toEqual(['b@r2']);
  expect(made.census.graphs.READY).toBe(4);
  expect(statusOf).toHaveBeenCalledTimes(1);

  made.replica('r1', 'silent');
  expect(made.census.graphs).toMatchObject({ DEGRADED: 4, FAILED: 1 });
  expect(statusOf).toHaveBeenCalledTimes(3);
});

test('when a lost replica degrades every graph, those with more wrong still come first', () => {
  const made = readyWorld(NAMES, ['r1', 'r2', 'r3']);
  made.replica('r3', 'silent');
  made.binding('ab', 'r1', 'STALE');
  made.binding('b', 'r1', 'FAILED');
  const first = made.graphs({ sort: 'trouble', limit: 2 });
  expect(first.items).toEqual(['b', 'ab']);
  expect(made.graphs({ sort: 'trouble', cursor: first.next }).items).toEqual(['a', 'a2', 'a10']);
});

test('a search finds names, closest first, and paths only with a slash', () => {
  const { graphs, bindings } = readyWorld(['a_shop', 'shop', 'shop2', 'fault'], ['r1', 'r2']);
  expect(graphs({ search: 'SHOP', sort: 'match' }).items).toEqual(['shop', 'shop2', 'a_shop']);
  expect(graphs({ search: 'fault' }).items).toEqual(['fault']);
  expect(graphs({ search: 'default/s' }).items).toEqual(['shop', 'shop2']);
  expect(graphs({ only: 'uid1,uid3' }).items).toEqual(['fault', 'shop']);
  expect(bindings({ only: 'uid1/r2,uid9/r1' }).items).toEqual(['shop@r2']);
  expect(bindings({ replica: 'r2', offset: 3 })).toMatchObject({ items: ['shop2@r2'], total: 4 });
});
