import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import type { Finding } from '../../contract/finding.ts';
import type { Work } from '../../contract/graph.ts';
import type { Report, WorkStep } from '../../contract/routes/agents.ts';
import { ClusterState } from '../../contract/state.ts';
import type { Lease } from '../../store/leases.ts';
import { Draft } from '../draft.ts';
import { spreadOf } from '../schema-wait.ts';
import { reportBinding } from './bindings.ts';
import { declareCluster } from './clusters.ts';
import { adoptFound, reserveGraph } from './creation.ts';
import { hearGateway, loseGateway } from './gateways.ts';
import { beginDrop, expireTombstones, noteReleased } from './removal.ts';
import { hearReplica, joinReplica, loseReplica } from './replicas.ts';
import { retryGraph } from './retry.ts';
import { beginSchemaChange } from './schema.ts';
import { settleAfter, settleAll } from './settle.ts';
import { endTurn } from './turns.ts';
import { reportWork } from './work.ts';

// A stock cluster: two servers that delete by name and cache their schema, of which `master` provisions.
const name = { space: 'DEFAULT', name: 'g' };
const proof = (fingerprint: string) => ({ fingerprint, schema: {} });
let state: ClusterState;
let now: number;
let revision: number;
let gatewayAt: number;

function open() {
  const leaseOf = () =>
    ({ connected: true, seenAt: new Date(now).toISOString(), revision: gatewayAt }) as Lease;
  return new Draft('local', state, { actor: 'test', now, revision, leaseOf });
}

function decide<T>(rule: (draft: Draft) => T) {
  const draft = open();
  const value = rule(draft);
  settleAfter(draft);
  revision += draft.events.length;
  return value;
}

function join(id: string) {
  const capabilities = { provisions: id === 'master', coherentSchema: false, fencedDeletes: false };
  const asked = {
    url: `http://${id}`,
    gremlinUrl: null,
    incarnation: randomUUID(),
    version: '1',
    capabilities,
    error: null,
  };
  decide((draft) => joinReplica(draft, id, asked));
}

const graph = () => state.graphNamed(name)!;
const reserve = (gateway?: string) =>
  decide((draft) => reserveGraph(draft, name, randomUUID(), {}, gateway));
const release = () =>
  ['master', 'worker'].forEach((id) => decide((draft) => noteReleased(draft, graph().uid, id)));

function step(report: WorkStep, { id, attempt, incarnation }: Work = graph().work!) {
  decide((draft) =>
    reportWork(draft, 'master', {
      incarnation: incarnation!,
      graph: graph().uid,
      work: id,
      attempt,
      report,
    }),
  );
}

function report(replica: string, fingerprint: string, more: Partial<Report> = {}) {
  const { uid, generation } = graph();
  const rest = {
    state: 'READY',
    error: null,
    attempts: 0,
    nextTryAt: null,
    authoritative: false,
  } as const;
  const { incarnation } = state.replicas.get(replica)!;
  return decide((draft) => {
    reportBinding(
      draft,
      { replica, incarnation: incarnation! },
      { graph: uid, generation, ...proof(fingerprint), ...rest, ...more },
    );
    return draft.events[0]?.type;
  });
}

function create() {
  reserve();
  step({ step: 'start' });
  step({ step: 'done', proof: proof('one') });
  for (const id of ['master', 'worker']) report(id, 'one');
}

const states = () =>
  state
    .statusOf(graph())
    .replicas.map((binding) => binding.state)
    .join(' ');

beforeEach(() => {
  [state, now, revision, gatewayAt] = [new ClusterState(), Date.UTC(2026, 0), 0, Infinity];
  decide((draft) => declareCluster(draft, { engine: 'stock', settings: {}, replicas: [] }));
  decide((draft) => hearGateway(draft, 'gateway', 'http://gateway'));
  ['master', 'worker'].forEach(join);
});

test('a draft that is undone leaves the state as it was', () => {
  create();
  const before = structuredClone([...state.snapshot()]);
  const draft = open();
  beginDrop(draft, name);
  reserveGraph(draft, { ...name, name: 'other' }, randomUUID(), {});
  loseReplica(draft, state.replicas.get('worker')!);
  settleAfter(draft);
  expect([...state.snapshot()]).not.toEqual(before);
  draft.undo();
  expect([[...state.snapshot()], state.unsettled.size]).toEqual([before, 0]);
});

describe('preparing', () => {
  test('cannot be committed by a late attempt, and the next waits until that one has stopped', () => {
    reserve();
    step({ step: 'start' });
    const late = graph().work!;
    join('master');
    expect(graph().work).toMatchObject({ attempt: 2, owned: true });
    expect(() => step({ step: 'done', proof: proof('one') }, late)).toThrow(
      /not the current incarnation/,
    );
    expect(() => step({ step: 'start' })).toThrow(/earlier call may arrive/);
    now += 8000;
    step({ step: 'start' });
  });

  test('that is refused deletes storage only if it was proven absent', () => {
    reserve();
    step({ step: 'refused', error: 'no such space', proof: null });
    expect([graph(), state.tombstones.size]).toEqual([undefined, 0]);
    reserve();
    step({ step: 'start' });
    step({ step: 'refused', error: 'bad schema', proof: null });
    expect(graph().work).toMatchObject({ kind: 'rollback', replica: 'master' });
  });

  test('passes to the agent when its gateway is lost, which only observes', () => {
    reserve('gateway');
    decide((draft) => loseGateway(draft, state.gateways.get('gateway')!));
    expect(graph().work).toMatchObject({ kind: 'prepare', turn: null, native: true });
  });
});

describe('a drop', () => {
  beforeEach(create);
  const drop = (gateway?: string) => decide((draft) => beginDrop(draft, name, gateway));

  test.each([
    ['is resumed for a replica that missed it', name, ['worker']],
    ['is not resumed if it was not ours', { ...name, name: 'theirs' }, undefined],
  ])('%s', (_, missed, unreleased) => {
    decide((draft) => loseReplica(draft, state.replicas.get('worker')!));
    drop();
    step({ step: 'done', proof: null });
    decide((draft) => noteReleased(draft, graph().uid, 'master'));
    const findings = [{ kind: 'dropMissed', graph: missed } as Finding];
    const { incarnation } = state.replicas.get('worker')!;
    decide((draft) => hearReplica(draft, 'worker', incarnation!, findings));
    expect(state.graphNamed(missed)).toBeUndefined();
    now += 70_000;
    decide(settleAll);
    expect(state.graphNamed(missed)?.unreleased).toEqual(unreleased);
    if (!unreleased) return;
    expect(reserve).toThrow(/being dropped/);
    decide((draft) => noteReleased(draft, graph().uid, 'worker'));
    decide(settleAll);
    expect(graph()).toBeUndefined();
  });

  test('waits for the gateways, and keeps the name until every live replica has let go', () => {
    gatewayAt = revision;
    drop();
    expect(graph().work!.replica).toBeNull();
    gatewayAt = revision;
    decide(settleAll);
    step({ step: 'done', proof: null });
    expect(reserve).toThrow(/being dropped/);
    release();
    expect(reserve().nameDroppedAt).toBe(new Date(now).toISOString());
  });

  test('keeps the name for as long as an unaccounted delete could arrive', () => {
    drop();
    step({ step: 'start' });
    join('master');
    now += 60_000;
    expect(() => step({ step: 'start' })).toThrow(/earlier call may arrive/);
    now += 8000;
    step({ step: 'start' });
  });

  test('that is 15 minutes old waits for an operator', () => {
    drop();
    now += 16 * 60_000;
    expect(() => step({ step: 'start' })).toThrow(/waits for an operator/);
    decide((draft) => retryGraph(draft, graph()));
    step({ step: 'start' });
  });

  test('that the engine does not allow its caller puts the graph back as it was', () => {
    drop('gateway');
    decide((draft) => endTurn(draft, graph(), graph().work!, { outcome: 'notRun' }));
    expect(state.statusOf(graph()).state).toBe('READY');
  });

  test('is not undone by a listing from before it', () => {
    const found = { revision, spaces: [], graphs: [name] };
    drop();
    step({ step: 'done', proof: null });
    release();
    decide((draft) => adoptFound(draft, found));
    expect(graph()).toBeUndefined();
    decide((draft) => adoptFound(draft, { ...found, revision }));
    expect(graph().origin).toBe('adopted');
  });
});

test('a failure stays one whatever fingerprint it carries, and its repeats are told apart', () => {
  create();
  const fail = (attempts: number) =>
    report('worker', 'one', { state: 'FAILED', error: 'no', attempts });
  expect([fail(1), fail(2), states()]).toEqual([
    'binding.reported',
    'binding.retried',
    'READY FAILED',
  ]);
});

describe('a schema', () => {
  beforeEach(create);
  const change = () =>
    decide((draft) => beginSchemaChange(draft, name, { patch: {}, basedOn: undefined }));

  test('that differs makes its replica stale, and raises the generation only when it is authoritative', () => {
    report('worker', 'two');
    expect([graph().generation, states()]).toEqual([1, 'READY STALE']);
    report('worker', 'two', { authoritative: true });
    expect([graph().generation, states()]).toEqual([2, 'STALE READY']);
  });

  test('that was read before the last change raises nothing', () => {
    report('worker', 'two', { authoritative: true });
    report('master', 'older', { authoritative: true, generation: 1 });
    expect(graph()).toMatchObject({ generation: 2, fingerprint: 'two' });
  });

  test('is changed one write at a time, and never on a stale replica', () => {
    report('worker', 'two', { authoritative: true });
    expect(change()).toBeUndefined();
    report('master', 'two');
    expect([change()?.work?.replica, change()]).toEqual(['master', undefined]);
  });

  test('change is safe once every replica has proven it, or every gateway routes around the rest', () => {
    change();
    step({ step: 'done', proof: proof('two') });
    const spread = (acknowledged: boolean) => spreadOf(state, graph(), 2, () => acknowledged);
    expect([spread(false), spread(true)]).toEqual([
      { safe: false, catchingUp: true },
      { safe: true, catchingUp: true },
    ]);
    report('worker', 'two');
    expect(spread(false)).toEqual({ safe: true, catchingUp: false });
  });
});

test('refuses the mode deferred where a commit can exist without its index work', () => {
  const spec = { index: { mode: 'deferred' as const } };
  expect(() => decide((draft) => reserveGraph(draft, name, randomUUID(), spec))).toThrow(
    /needs the capability atomicIndexWork, which (master|worker) lacks/,
  );
  expect(state.graphNamed(name)).toBeUndefined();
});

test('a graph that waits for a replica costs a sweep nothing, and is ready when that one is lost', () => {
  decide((draft) => adoptFound(draft, { revision, spaces: [], graphs: [name] }));
  report('master', 'one');
  const statusOf = vi.spyOn(state, 'statusOf');
  decide(settleAll);
  expect([statusOf.mock.calls.length, state.unsettled.size, graph().wasReady]).toEqual([
    0,
    0,
    false,
  ]);
  decide((draft) => loseReplica(draft, state.replicas.get('worker')!));
  expect(graph().wasReady).toBe(true);
});

test('a dropped name is remembered for its retention, and no longer', () => {
  create();
  decide((draft) => beginDrop(draft, name));
  step({ step: 'start' });
  step({ step: 'done', proof: null });
  release();
  const after = (ms: number) => {
    now += ms;
    decide((draft) => expireTombstones(draft, 60_000));
    return state.tombstones.size;
  };
  expect([after(59_999), after(1)]).toEqual([1, 0]);
});
