import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from 'vitest';
import { ClusterState } from '../../contract/state/state.ts';
import { Draft } from '../draft.ts';
import { beginCreate } from '../operations/begin.ts';
import { adoptFound } from './adoption.ts';
import { declareCluster } from './clusters.ts';
import { attach, beginDetach, forgetSome, noteUnmarked, requireDetachable } from './detachment.ts';
import { joinReplica, loseReplica } from './replicas.ts';
import { settleAfter } from './settle.ts';

let state: ClusterState;

function decide<T>(rule: (draft: Draft) => T) {
  const draft = new Draft('local', state, {
    actor: 'test',
    now: 0,
    revision: 0,
    leaseOf: () => undefined,
  });
  const value = rule(draft);
  settleAfter(draft);
  return value;
}

const declare = (settings = {}) =>
  decide((draft) => declareCluster(draft, { engine: 'stock', settings, replicas: [] }));
const create = () =>
  decide((draft) => beginCreate(draft, { space: 'DEFAULT', name: 'made' }, randomUUID(), {}));
const lose = (id) => decide((draft) => loseReplica(draft, state.replicas.get(id)!));
const detachment = () => state.cluster!.detachment!;

function join(id, more = {}) {
  const capabilities = { provisions: true, coherentSchema: false, fencedDeletes: false, ...more };
  const server = { url: `http://${id}`, gremlinUrl: null, version: '1', error: null, capabilities };
  decide((draft) => joinReplica(draft, id, { ...server, incarnation: randomUUID() }));
}

function unmarked(id, error: string | null = null, of = detachment().id) {
  const incarnation = state.replicas.get(id)!.incarnation!;
  decide((draft) => noteUnmarked(draft, id, { incarnation, detachment: of, error }));
}

beforeEach(() => {
  state = new ClusterState();
  declare();
  ['a', 'b'].forEach((id) => join(id));
  const graphs = [{ space: 'DEFAULT', name: 'found' }];
  decide((draft) => adoptFound(draft, { revision: 0, spaces: [], graphs }));
});

test('replicas remove their markers in turn, and only a success ends a turn', () => {
  decide(beginDetach);
  unmarked('b');
  unmarked('a', 'no rights');
  expect(detachment()).toMatchObject({ marked: ['a', 'b'], error: 'no rights' });
  unmarked('a');
  expect(detachment()).toMatchObject({ marked: ['b'], error: null });
});

test('a report from an earlier detach counts for nothing', () => {
  decide(beginDetach);
  const earlier = detachment().id;
  decide(attach);
  decide(beginDetach);
  unmarked('a', null, earlier);
  expect(detachment().marked).toEqual(['a', 'b']);
});

test('a replica that is lost in its turn is skipped, and named', () => {
  decide(beginDetach);
  lose('a');
  expect(detachment()).toMatchObject({ marked: ['b'], skipped: ['a'] });
});

test('a detached cluster takes no create, even after a restart declares it again, until it is attached', () => {
  decide(beginDetach);
  declare({ observe: false });
  expect(state.cluster!.settings.observe).toBe(true);
  expect(create).toThrow(/cluster attach/);
  decide(attach);
  create();
  expect(state.graphs.size).toBe(2);
});

test('an open create, no live agent and a server that needs us each refuse a detach', () => {
  create();
  expect(() => decide(beginDetach)).toThrow(/DEFAULT\/made is being created/);
  ['a', 'b'].forEach(lose);
  expect(() => decide(beginDetach)).toThrow(/No agent is live/);
  join('c', { needsCoordinator: true });
  expect(() => requireDetachable(state)).toThrow(/cannot run without a coordinator/);
});

test('only a detached cluster whose agents have stopped is forgotten, and then wholly', () => {
  expect(() => decide(forgetSome)).toThrow(/Detach "local"/);
  decide(beginDetach);
  ['a', 'b'].forEach((id) => unmarked(id));
  expect(() => decide(forgetSome)).toThrow(/a still has one/);
  ['a', 'b'].forEach(lose);
  expect(decide(forgetSome)).toBe(true);
  expect([...state.snapshot()]).toEqual([]);
});
