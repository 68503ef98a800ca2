// The rules, driven through random interleavings of callers, agents, a gateway, losses and time.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startScene } from '../../../e2e/support/scene.ts';
import type { Event } from '../../contract/event.ts';
import { isLeaving } from '../../contract/graph.ts';
import type { Graph } from '../../contract/graph.ts';
import {
  BUILD_STEPS,
  DROP_STEPS,
  isDelete,
  isUnderWay,
  resultOf,
  runnerOf,
} from '../../contract/operation.ts';
import type { Operation } from '../../contract/operation.ts';
import { isProblem } from '../../contract/api/problem.ts';
import type { AgentStep } from '../../contract/routes/agents.ts';
import { hearGateway } from '../rules/gateways.ts';
import { noteReleased } from '../rules/removal.ts';
import { retryGraph } from '../rules/retry.ts';
import { beginCreate, beginDrop, beginSchemaChange } from './begin.ts';
import { cancelOperation } from './indexes.ts';
import { openIndexWork, workOn } from './move.ts';
import { renewCall, reportCall } from './reports.ts';

type Scene = ReturnType<typeof startScene>;
const REPLICAS = ['master', 'worker'];
const among = <T>(list: readonly T[], pick: number) => list[pick % list.length] as T | undefined;
const taker = (pick: number) => (pick % 2 ? { gateway: 'gateway', id: randomUUID() } : undefined);
const open = (s: Scene) => [...s.state.openOperations.values()];

/** An attempt as an agent or a gateway last saw it, which may be long ago. */
function seen(s: Scene, pick: number, fits: (operation: Operation) => unknown) {
  const all = s.events.flatMap((event) =>
    event.kind === 'operation' && fits(event.value) ? event.value : [],
  );
  return pick % 4 ? among(open(s).filter(fits), pick >> 2) : among(all, pick >> 2);
}

function step(s: Scene, pick: number, report: AgentStep) {
  const operation = seen(s, pick, runnerOf);
  if (operation) s.step(report, operation);
}

const proofOf = (pick: number) => ({ fingerprint: `f${pick % 5}`, schema: {} });
const isLive = (s: Scene, id: string) =>
  (s.state.replicas.get(id) ?? s.state.gateways.get(id))!.presence === 'live';

const ACTIONS = {
  create: (s, pick) =>
    s.decide((draft) => beginCreate(draft, s.name, randomUUID(), {}, { taker: taker(pick) })),
  change: (s, pick) =>
    s.decide((draft) =>
      beginSchemaChange(draft, s.name, taker(pick) ?? { patch: {}, basedOn: null }, 30_000),
    ),
  drop: (s, pick) =>
    pick % 3 ||
    s.decide((draft) => beginDrop(draft, s.name, { taker: taker(pick), waitMs: 30_000 })),
  index(s, pick) {
    const asked = {
      section: 'indexes',
      name: `i${pick % 2}`,
      goal: pick % 3 ? 'build' : 'drop',
    } as const;
    if (s.graph()?.phase !== 'published' || workOn(s.draft(), s.graph(), asked.name)) return;
    const follows = open(s).flatMap(({ id }) => (pick % 5 ? [] : id));
    s.decide((draft) =>
      openIndexWork(draft, s.graph(), { ...asked, again: pick % 7 < 3 }, { follows }),
    );
  },
  cancel(s, pick) {
    const operation = among(open(s), pick);
    if (operation && pick % 3 === 0) s.decide((draft) => cancelOperation(draft, operation));
  },
  start: (s, pick) => step(s, pick, { step: 'start' }),
  done: (s, pick) => step(s, pick, { step: 'done', proof: proofOf(pick) }),
  fail: (s, pick) =>
    step(
      s,
      pick >> 1,
      pick % 2
        ? { step: 'delayed', error: 'later' }
        : { step: 'refused', error: 'no', proof: null },
    ),
  call(s, pick) {
    const id = seen(s, pick >> 3, ({ call }) => call)?.id ?? '';
    const outcome = (['notRun', 'refused', 'unknown'] as const)[pick % 8] ?? 'applied';
    s.decide((draft) =>
      pick % 8 === 7 ? renewCall(draft, id) : reportCall(draft, id, { outcome }),
    );
  },
  prove: (s, pick) => s.graph() && s.report(among(REPLICAS, pick)!, s.graph().fingerprint ?? 'f0'),
  release: (s, pick) =>
    s.graph() && s.decide((draft) => noteReleased(draft, s.graph().uid, among(REPLICAS, pick)!)),
  acknowledge: (s) => isLive(s, 'gateway') && [(s.gatewayAt = s.events.length), s.pass(0)],
  pass: (s, pick) => s.pass(among([1, 2500, 5000, 8000, 21_000, 70_000], pick)!),
  fault(s, pick) {
    const id = among([...REPLICAS, 'gateway'], pick)!;
    if (id !== 'gateway' && pick % 5 === 0) return s.late.delete(id) || s.late.add(id);
    if (isLive(s, id) && pick % 2) return s.lose(id);
    return id === 'gateway'
      ? s.decide((draft) => hearGateway(draft, id, 'http://gateway'))
      : s.join(id);
  },
} satisfies Record<string, (s: Scene, pick: number) => unknown>;
type Action = keyof typeof ACTIONS;

/** Judges what each action has changed, by the events alone. */
function judgeOf(s: Scene) {
  const before = new Map<string, Operation>();
  const proven = new Set<string>();
  const quietAt = new Map<string, number>();
  let judged = 0;

  const steps = new Map<string, Set<string>>();
  function judgeIndex(now: Operation) {
    const { goal, step, switching, stopped, again } = now.index!;
    const taken = steps.set(now.id, (steps.get(now.id) ?? new Set()).add(step)).get(now.id)!;
    const result = resultOf(now);
    if (result?.outcome === 'done') {
      expect([...taken], 'no step is skipped').toEqual(goal === 'build' ? BUILD_STEPS : DROP_STEPS);
      expect(proven, 'the last has changed the schema').toContain(switching);
    }
    if (step === 'enabling' && !again) expect(stopped, 'half an index is never enabled').toBeNull();
    if (
      result &&
      result.problem?.detail === stopped?.problem?.detail &&
      result.outcome === 'rolledBack'
    )
      expect(step, 'a build that is rolled back leaves nothing').toBe('removing');
  }

  function judgeEvent(action: Action, { kind, value: now }: Event) {
    if (kind !== 'operation') return;
    const was = before.get(now.id);
    const { status } = now;
    before.set(now.id, now);
    expect(was?.status.state, 'an operation that has ended stays so').not.toBe('ended');
    if (now.index) return judgeIndex(now);
    if (was && resultOf(now)?.outcome === 'done' && !resultOf(was)) {
      expect(action, "only an agent's word means success").toBe('done');
      expect(now.call?.result, 'after the call has ended').not.toBeNull();
      if (now.kind === 'schema') expect(now.call?.result ?? 'applied').toBe('applied');
      proven.add(now.id);
    }
    if (
      was?.status.state === 'running' &&
      !was.call &&
      !resultOf(now) &&
      status.state !== 'running'
    )
      quietAt.set(now.graph, s.now + (isDelete(now) ? 68_000 : 8000));
    if (status.state === 'running' && was?.status.state !== 'running')
      expect(s.now, 'a lost attempt has fallen quiet').toBeGreaterThanOrEqual(
        quietAt.get(now.graph) ?? 0,
      );
    if (
      status.state === 'running' &&
      now.kind === 'drop' &&
      now.attempt === 1 &&
      !was?.begun &&
      now.call
    )
      expect(s.gatewayAt, 'a drop is no longer routed').toBeGreaterThanOrEqual(now.revision);

    const graph = s.state.graphs.get(now.graph);
    if (now.kind !== 'schema' || status.state !== 'ended' || status.outcome !== 'done' || !graph)
      return;
    const stale = REPLICAS.some(
      (id) => s.state.bindingsOf(graph).get(id)?.generation !== graph.generation,
    );
    const waited = s.now - Date.parse(was!.since) >= 5000;
    const avoided = s.gatewayAt >= graph.generationRevision || (!isLive(s, 'gateway') && waited);
    expect(proven.has(now.id) && (!stale || avoided), 'nobody sees the old schema').toBe(true);
  }

  return (action: Action) => {
    for (const event of s.events.slice(judged)) judgeEvent(action, event);
    judged = s.events.length;
    const graph = s.graph() as Graph | undefined;
    const queue = s.state.operationsOn(graph?.uid ?? '');
    expect(queue, 'no operation outlives its graph').toHaveLength(open(s).length);
    expect(queue.filter(isUnderWay).length, 'one writes at a time').toBeLessThan(2);
    expect(queue.some(isDelete), 'a graph leaves by an operation').toBe(
      !!graph && isLeaving(graph),
    );
    if (graph?.phase === 'preparing') expect(queue[0]?.kind).toBe('create');
  };
}

/** Gives the states and outcomes that it met. */
function play(provisioners: string[], actions: [Action, number][]) {
  const s = startScene(provisioners);
  s.gatewayAt = 0;
  const judge = judgeOf(s);
  function act(action: Action, pick: number) {
    try {
      ACTIONS[action](s, pick);
    } catch (error) {
      if (!isProblem(error)) throw error;
    }
    judge(action);
  }
  for (const [action, pick] of actions) act(action, pick);

  // Once faults stop, every operation ends.
  s.late.clear();
  for (const pick of [4, 6, 2]) act('fault', pick);
  for (let round = 0; round < 40 && open(s).length; round++) {
    if (s.graph()) s.decide((draft) => retryGraph(draft, s.graph()));
    for (const action of ['acknowledge', 'start', 'done', 'prove', 'release'] as const)
      [1, 2, 5, 9].forEach((pick) => act(action, pick));
    act('pass', 4);
  }
  expect(open(s)).toEqual([]);
  return s.events.flatMap(({ kind, value }) =>
    kind === 'operation' ? `${value.kind} ${resultOf(value)?.outcome ?? value.status.state}` : [],
  );
}

test('whatever happens in whatever order, operations are safe, and end once faults stop', () => {
  const names = Object.keys(ACTIONS) as Action[];
  const action = fc.tuple(fc.constantFrom(...names, 'start', 'done', 'prove'), fc.nat(999));
  const met = new Set<string>();
  fc.assert(
    fc.property(
      fc.constantFrom(['master'], REPLICAS),
      fc.array(action, { maxLength: 200, size: 'max' }),
      (...game) => {
        for (const one of play(...game)) met.add(one);
      },
    ),
    { seed: Number(process.env.SEED ?? 12), numRuns: Number(process.env.RUNS ?? 200) },
  );
  const all = (kind: string, ...more: string[]) =>
    [
      'queued',
      'refreshing',
      'running',
      'checking',
      'quarantined',
      'done',
      'refused',
      'cancelled',
      ...more,
    ].map((state) => `${kind} ${state}`);
  const wanted = [
    ...all('create', 'rolledBack'),
    ...all('schema', 'unknown'),
    ...all('drop'),
    'rollback done',
    ...['running', 'quarantined', 'done', 'cancelled'].map((state) => `index ${state}`),
  ];
  expect(wanted.filter((one) => !met.has(one))).toEqual([]);
});
