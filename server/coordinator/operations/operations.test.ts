import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { startScene } from '../../../e2e/support/scene.ts';
import type { Finding } from '../../contract/finding.ts';
import type { Operation } from '../../contract/operation.ts';
import { runnerOf } from '../../contract/operation.ts';
import { adoptFound } from '../rules/adoption.ts';
import { expireTombstones, noteReleased } from '../rules/removal.ts';
import { hearReplica, loseReplica } from '../rules/replicas.ts';
import { retryGraph } from '../rules/retry.ts';
import { settleAfter } from '../rules/settle.ts';
import { expireOperations } from './advance.ts';
import { beginCreate, beginDrop, beginSchemaChange } from './begin.ts';
import type { Taker } from './begin.ts';
import { renewCall, reportCall } from './reports.ts';
import { holdUpOf, judge } from './wait.ts';

let s: ReturnType<typeof startScene>;
beforeEach(() => void (s = startScene()));

const taker = () => ({ gateway: 'gateway', id: randomUUID() });
const done = (fingerprint?: string) =>
  s.step({ step: 'done', proof: fingerprint ? { fingerprint, schema: {} } : null });
const start = () => s.step({ step: 'start' });
const reserve = (by?: Taker) =>
  s.decide((draft) => beginCreate(draft, s.name, randomUUID(), {}, { taker: by })).operation!;
const drop = (by?: Taker) =>
  s.decide((draft) => beginDrop(draft, s.name, { taker: by, waitMs: 30_000 }));
const change = (by?: Taker, basedOn: number | null = null) =>
  s.decide((draft) => beginSchemaChange(draft, s.name, by ?? { patch: {}, basedOn }, 30_000));
const called = ({ id }: Operation, outcome: 'applied' | 'notRun' | 'refused' | 'unknown') =>
  s.decide((draft) => reportCall(draft, id, { outcome }));
const release = (ids = ['master', 'worker']) =>
  ids.forEach((id) => s.decide((draft) => noteReleased(draft, s.graph().uid, id)));
const verdictOn = (operation: Operation, how?: Parameters<typeof judge>[2]) =>
  judge(s.draft(), s.latest(operation), how);
const states = () =>
  s.state
    .statusOf(s.graph())
    .replicas.map((binding) => binding.state)
    .join(' ');

function stateOf(operation: Operation) {
  const { status } = s.latest(operation);
  return status.state === 'ended' ? status.outcome : status.state;
}

function create() {
  reserve();
  start();
  done('one');
  for (const id of ['master', 'worker']) s.report(id, 'one');
}

test('a draft that is undone leaves the state as it was', () => {
  create();
  const before = structuredClone([...s.state.snapshot()]);
  const draft = s.draft();
  beginDrop(draft, s.name);
  beginCreate(draft, { ...s.name, name: 'other' }, randomUUID(), {});
  loseReplica(draft, s.state.replicas.get('worker')!);
  settleAfter(draft);
  expect([...s.state.snapshot()]).not.toEqual(before);
  draft.undo();
  expect([[...s.state.snapshot()], s.state.openOperations.size]).toEqual([before, 0]);
});

describe('a create', () => {
  test('is answered at the level that its caller asks for, and ends when every replica is ready', () => {
    const operation = reserve();
    start();
    done('one');
    s.report('master', 'one');
    expect([verdictOn(operation, { level: 'one' }), verdictOn(operation)]).toEqual(['met', 'open']);
    s.report('worker', 'one');
    drop();
    expect([stateOf(operation), verdictOn(operation)]).toEqual(['done', 'met']);
  });

  test('cannot be committed by a late attempt, and the next waits until that one has stopped', () => {
    const operation = reserve();
    start();
    const late = s.latest(operation);
    s.join('master');
    expect(() => s.step({ step: 'done', proof: null }, late)).toThrow(
      /not the current incarnation/,
    );
    s.pass(7999);
    expect(stateOf(operation)).toBe('quarantined');
    s.pass(1);
    expect(s.latest(operation)).toMatchObject({
      attempt: 2,
      begun: true,
      status: { state: 'refreshing' },
    });
  });

  test('that is refused deletes storage only if it was proven absent', () => {
    const first = reserve();
    s.step({ step: 'refused', error: 'no such space', proof: null });
    expect([stateOf(first), s.graph(), s.state.tombstones.size]).toEqual(['refused', undefined, 0]);
    const second = reserve();
    start();
    s.step({ step: 'refused', error: 'bad schema', proof: null });
    expect([verdictOn(second), s.state.underWayOn(second.graph)?.kind]).toEqual([
      'open',
      'rollback',
    ]);
    start();
    done();
    release();
    expect([stateOf(second), verdictOn(second)]).toEqual([
      'rolledBack',
      { code: 'engine-refused', detail: 'DEFAULT/g was not created: bad schema' },
    ]);
  });

  test('passes to the agent when its gateway is lost, which only observes', () => {
    const operation = reserve(taker());
    s.lose('gateway');
    s.pass(8000);
    expect(s.latest(operation)).toMatchObject({
      call: { result: 'unknown' },
      status: { state: 'checking' },
    });
  });

  test('that keeps failing is given up by a drop, once its calls can no longer arrive', () => {
    const operation = reserve();
    start();
    s.step({ step: 'delayed', error: 'no storage' });
    const dropping = drop();
    expect([stateOf(operation), stateOf(dropping)]).toEqual(['quarantined', 'queued']);
    s.pass(8000);
    expect([stateOf(operation), stateOf(dropping)]).toEqual(['cancelled', 'refreshing']);
  });

  test('refuses the mode deferred where a commit can exist without its index work', () => {
    const spec = { index: { mode: 'deferred' as const } };
    expect(() => s.decide((draft) => beginCreate(draft, s.name, randomUUID(), spec))).toThrow(
      /needs the capability atomicIndexWork, which (master|worker) lacks/,
    );
    expect(s.graph()).toBeUndefined();
  });
});

describe('a drop', () => {
  beforeEach(create);

  test.for([
    { serialDeletes: true, callers: [true, true], waits: true },
    { serialDeletes: true, callers: [false, true], waits: true },
    { serialDeletes: true, callers: [true, false], waits: true },
    { serialDeletes: true, callers: [false, false], waits: false },
    { serialDeletes: false, callers: [true, true], waits: false },
    { serialDeletes: true, callers: [true, true], shared: ['a', 'a'], waits: false },
    { serialDeletes: true, callers: [true, true], shared: ['a', 'b'], waits: true },
  ])("beside another graph's: %j", ({ serialDeletes, callers, shared, waits }) => {
    Object.assign(s.state.replicas.get('master')!.capabilities!, { serialDeletes });
    const other = { ...s.name, name: 'other' };
    const creating = s.decide((draft) => beginCreate(draft, other, randomUUID(), {})).operation!;
    s.step({ step: 'start' }, s.latest(creating));
    s.step({ step: 'done', proof: null }, s.latest(creating));
    const [one, two] = [s.name, other].map((name, place) => {
      const by = callers[place] ? { ...taker(), shared: shared?.[place] } : undefined;
      return s.decide((draft) => beginDrop(draft, name, { taker: by, waitMs: 30_000 }));
    });
    const queued = () => [one, two].map((each) => stateOf(each) === 'queued');
    expect(queued()).toEqual([false, waits]);

    if (callers[0]) called(one, 'applied');
    else s.step({ step: 'start' }, s.latest(one));
    if (runnerOf(s.latest(one))) s.step({ step: 'done', proof: null }, s.latest(one));
    s.pass(1);
    expect(queued()).toEqual([false, false]);
  });

  test.each([
    ['is resumed for a replica that missed it', 'g', ['worker']],
    ['is not resumed if it was not ours', 'theirs', undefined],
  ])('%s', (_, name, unreleased) => {
    const missed = { ...s.name, name };
    s.lose('worker');
    drop();
    start();
    done();
    release(['master']);
    const findings = [{ kind: 'dropMissed', graph: missed } as Finding];
    const { incarnation } = s.state.replicas.get('worker')!;
    s.decide((draft) => hearReplica(draft, 'worker', incarnation!, findings));
    expect(s.state.graphNamed(missed)).toBeUndefined();
    s.pass(70_000);
    expect(s.state.graphNamed(missed)?.unreleased).toEqual(unreleased);
    if (!unreleased) return;
    expect(() => reserve()).toThrow(/being dropped/);
    release(['worker']);
    s.pass(0);
    expect(s.graph()).toBeUndefined();
  });

  test('waits for the gateways, and keeps the name until every live replica has let go', () => {
    s.gatewayAt = s.events.length;
    const operation = drop();
    expect(holdUpOf(s.draft(), s.latest(operation))).toMatch(/not every gateway has stopped/);
    s.gatewayAt = s.events.length;
    s.pass(0);
    start();
    done();
    expect(() => reserve()).toThrow(/being dropped/);
    release();
    reserve();
    expect([stateOf(operation), s.graph().nameDroppedAt]).toEqual([
      'done',
      new Date(s.now).toISOString(),
    ]);
  });

  test('waits for a schema change that is running, which ends with its own outcome', () => {
    const [running, waiting] = [change(), change()];
    start();
    const operation = drop();
    expect([running, waiting, operation].map(stateOf)).toEqual(['running', 'cancelled', 'queued']);
    done('two');
    expect([running, operation].map(stateOf)).toEqual(['done', 'refreshing']);
  });

  test('keeps the name for as long as an unaccounted delete could arrive', () => {
    const operation = drop();
    start();
    s.join('master');
    s.pass(60_000);
    expect(stateOf(operation)).toBe('quarantined');
    s.pass(8000);
    start();
  });

  test('that is 15 minutes old waits for an operator', () => {
    drop();
    s.pass(16 * 60_000);
    expect(start).toThrow(/waits for an operator/);
    s.decide((draft) => retryGraph(draft, s.graph()));
    start();
  });

  test('that the engine does not allow its caller puts the graph back as it was', () => {
    called(drop(taker()), 'notRun');
    expect(s.state.statusOf(s.graph()).state).toBe('READY');
  });

  test('is not undone by a listing from before it', () => {
    const found = { revision: s.events.length, spaces: [], graphs: [s.name] };
    drop();
    start();
    done();
    release();
    s.decide((draft) => adoptFound(draft, found));
    expect(s.graph()).toBeUndefined();
    s.decide((draft) => adoptFound(draft, { ...found, revision: s.events.length }));
    expect(s.graph().origin).toBe('adopted');
  });

  test('is remembered for its retention, and no longer', () => {
    drop();
    start();
    done();
    release();
    const after = (ms: number) => {
      s.now += ms;
      s.decide((draft) => [expireTombstones(draft, 90_000), expireOperations(draft, 90_000)]);
      return [s.state.tombstones.size, s.state.operations.size];
    };
    expect([after(89_999), after(1)]).toEqual([
      [1, 2],
      [0, 0],
    ]);
  });
});

test('a failure stays one whatever fingerprint it carries, and its repeats are told apart', () => {
  create();
  const fail = (attempts: number) =>
    s.report('worker', 'one', { state: 'FAILED', error: 'no', attempts });
  expect([fail(1), fail(2), states()]).toEqual([
    'binding.reported',
    'binding.retried',
    'READY FAILED',
  ]);
});

describe('a schema', () => {
  beforeEach(create);

  test('that differs makes its replica stale, and raises the generation only when it is authoritative', () => {
    s.report('worker', 'two');
    expect([s.graph().generation, states()]).toEqual([1, 'READY STALE']);
    s.report('worker', 'two', { authoritative: true });
    expect([s.graph().generation, states()]).toEqual([2, 'STALE READY']);
  });

  test('that was read before the last change raises nothing', () => {
    s.report('worker', 'two', { authoritative: true });
    s.report('master', 'older', { authoritative: true, generation: 1 });
    expect(s.graph()).toMatchObject({ generation: 2, fingerprint: 'two' });
  });

  test('is changed one write at a time, and never on a stale replica', () => {
    s.report('worker', 'two', { authoritative: true });
    const both = [change(), change()];
    expect(both.map(stateOf)).toEqual(['queued', 'queued']);
    s.report('master', 'two');
    expect(both.map(stateOf)).toEqual(['refreshing', 'queued']);
  });

  test('change that waited is judged by the graph as it then is, or never runs', () => {
    const [, outdated, last] = [change(), change(undefined, 1), change()];
    start();
    done('two');
    expect(verdictOn(outdated)).toMatchObject({ code: 'generation-changed' });
    const never = change();
    s.pass(30_001);
    expect([stateOf(last), verdictOn(never)]).toMatchObject([
      'refreshing',
      { code: 'unavailable' },
    ]);
  });

  test('change is safe once every replica has proven it, or every gateway routes around the rest', () => {
    s.gatewayAt = s.events.length;
    const operation = change();
    start();
    done('two');
    expect(verdictOn(operation, { pressed: true })).toBe('open');
    s.gatewayAt = s.events.length;
    expect([verdictOn(operation), verdictOn(operation, { pressed: true })]).toEqual([
      'open',
      'met',
    ]);
    s.gatewayAt = 0;
    s.report('worker', 'two');
    expect(stateOf(operation)).toBe('done');
  });

  test('change that finds itself made already is no safer than the one that made it', () => {
    s.gatewayAt = s.events.length;
    const both = [change(), change()];
    both.forEach(() => [start(), done('two')]);
    expect(both.map(stateOf)).toEqual(['confirming', 'confirming']);
  });

  test('change succeeds with a gateway and a replica lost, once that gateway has had time to hear of it', () => {
    s.gatewayAt = s.events.length;
    ['gateway', 'worker'].forEach(s.lose);
    const operation = change();
    start();
    done('two');
    s.pass(4999);
    expect(verdictOn(operation, { pressed: true })).toBe('open');
    s.pass(1);
    expect(verdictOn(operation)).toBe('met');
  });

  test('write that waits 25 s for its master and takes 40 s keeps its lease, and is answered after the proof', () => {
    const operation = change(taker());
    s.pass(25_000);
    start();
    for (let waited = 0; waited < 40_000; waited += 5000) {
      s.pass(5000);
      s.decide((draft) => renewCall(draft, operation.id));
    }
    called(operation, 'applied');
    expect([stateOf(operation), verdictOn(operation)]).toEqual(['checking', 'open']);
    done('two');
    s.report('worker', 'two');
    expect(verdictOn(operation)).toBe('met');
  });

  test('write whose lease ended is not acknowledged on a proof from before its call ended', () => {
    const lapse = () => {
      const operation = change(taker());
      start();
      s.pass(20_001);
      s.pass(8000);
      return s.latest(operation);
    };
    const first = lapse();
    done('one');
    called(first, 'applied');
    expect([stateOf(first), verdictOn(first)]).toMatchObject(['unknown', { code: 'timeout' }]);

    const second = lapse();
    called(second, 'applied');
    expect(() => s.step({ step: 'done', proof: null }, second)).toThrow(/another has replaced it/);
    done('two');
    s.report('worker', 'two');
    expect(verdictOn(second)).toBe('met');
  });
});

test('a graph that waits for a replica costs a sweep nothing, and is ready when that one is lost', () => {
  const operation = reserve();
  start();
  done('one');
  s.report('master', 'one');
  const statusOf = vi.spyOn(s.state, 'statusOf');
  s.pass(0);
  expect([statusOf.mock.calls.length, s.graph().wasReady]).toEqual([0, false]);
  s.lose('worker');
  expect([s.graph().wasReady, stateOf(operation)]).toEqual([true, 'done']);
});
