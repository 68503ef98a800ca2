import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { check } from './checker.ts';
import type { History, Op } from './history.ts';
import { report } from './report.ts';

/** Some of the calls on two graphs of one name, from a campaign on the built-in engine. */
const recorded = (): History =>
  JSON.parse(readFileSync(new URL('recorded.json', import.meta.url), 'utf8'));

const ok = (history: History, kind: Op['kind'], life?: number) =>
  history.ops.filter(
    (op) => op.kind === kind && op.outcome === 'ok' && op.life === (life ?? op.life),
  );
const last = (history: History, kind: Op['kind']) => ok(history, kind).at(-1)!;
const [survivor] = recorded().aftermath.expected;
const lastKey = (history: History) => last(history, 'list').saw![0];

/** Adds an acknowledged call, and then a read of an old value. */
function counted(history: History, call: Partial<Op>) {
  const base = { ...last(history, 'list'), saw: ['old'] };
  history.ops.push(
    { ...base, ...call },
    { ...base, kind: 'get', vertex: 'v', start: base.end + 1, end: base.end + 2 },
  );
}

it('finds nothing in a history as it was recorded', () => {
  expect(check(recorded())).toEqual([]);
});

it.each<[string, string, (history: History) => unknown]>([
  [
    'created',
    'a graph is unknown after its create',
    (history) =>
      Object.assign(last(history, 'readSchema'), { outcome: 'failed', refusal: 'unknownGraph' }),
  ],
  [
    'staleRead',
    'an old value is read',
    (history) => counted(history, { kind: 'set', vertex: 'v', key: 'new' }),
  ],
  ['staleRead', 'a value outlives a clear', (history) => counted(history, { kind: 'clear' })],
  ['schema', 'an old schema is read', (history) => (last(history, 'readSchema').saw = [])],
  [
    'schema',
    'a write is refused by an old schema',
    (history) =>
      history.ops.push({
        ...last(history, 'write'),
        key: 'new',
        outcome: 'failed',
        refusal: 'unknownProperty',
      }),
  ],
  [
    'lostWrite',
    'an acknowledged write is missing',
    (history) => last(history, 'list').saw!.shift(),
  ],
  [
    'ranTwice',
    'a write is there twice',
    (history) => last(history, 'list').saw!.push(lastKey(history)),
  ],
  [
    'ranTwice',
    'a refused write has run',
    (history) =>
      (history.ops.find((op) => op.kind === 'write' && op.key === lastKey(history))!.outcome =
        'failed'),
  ],
  [
    'wrongCaller',
    "a write gets another's answer",
    (history) => (last(history, 'write').saw = ['other']),
  ],
  [
    'wrongCaller',
    "a graph holds another's data",
    (history) => last(history, 'list').saw!.push('other'),
  ],
  [
    'leftOver',
    'data outlives a drop',
    (history) => last(history, 'list').saw!.push(ok(history, 'write')[0].key!),
  ],
  [
    'leftOver',
    'a property outlives a drop',
    (history) => last(history, 'readSchema').saw!.push('p3_1'),
  ],
  ['leftOver', 'a dropped graph has storage', ({ aftermath }) => aftermath.stored.push('dropped')],
  ['deleted', 'storage is gone', ({ aftermath }) => (aftermath.stored = [])],
  ['deleted', 'an index is gone', ({ aftermath }) => (aftermath.indexes = {})],
  [
    'settled',
    'a graph stays degraded',
    ({ aftermath }) => (aftermath.states[survivor] = 'DEGRADED'),
  ],
  ['settled', 'an alert stays open', ({ aftermath }) => aftermath.alerts.push('server-1 is lost')],
  ['settled', 'a part crashes', ({ aftermath }) => aftermath.crashes.push('gateway-1')],
  ['indexed', 'a document is missing', ({ aftermath }) => aftermath.indexes[survivor].index.pop()],
  [
    'indexed',
    'a document is orphaned',
    ({ aftermath }) => aftermath.indexes[survivor].index.push('x'),
  ],
  [
    'exercised',
    'no schema is ever read',
    (history) => (history.ops = history.ops.filter(({ kind }) => kind !== 'readSchema')),
  ],
  [
    'exercised',
    'no search ever finds anything',
    (history) => {
      history.ops.push(...Array(60).fill(last(history, 'search')));
      for (const search of ok(history, 'search')) search.saw = [];
    },
  ],
])('breaks the rule %s, and no other, when %s', (rule, _, tamper) => {
  const history = recorded();
  tamper(history);
  const violations = check(history);
  expect([...new Set(violations.map((violation) => violation.rule))]).toEqual([rule]);
  expect(report(history, violations)).toContain(`FAILED with seed ${history.seed}`);
});

it('lets a call that overlaps a drop find no graph', () => {
  const history = recorded();
  const [drop] = ok(history, 'drop');
  const overlap = {
    kind: 'readSchema',
    start: drop.start - 1,
    outcome: 'failed',
    refusal: 'unknownGraph',
  } as const;
  history.ops.push({ ...drop, ...overlap });
  expect(check(history)).toEqual([]);
});

it('shows the calls of a violation among the faults of their time', () => {
  const history = recorded();
  const read = Object.assign(last(history, 'readSchema'), { saw: [] });
  history.faults = [{ kind: 'freeze', target: 'server-2', start: read.start - 1, end: read.end }];
  expect(report(history, check(history))).toMatch(
    /(create|addProperty) .*\n.*fault: freeze server-2\n.*readSchema/,
  );
});
