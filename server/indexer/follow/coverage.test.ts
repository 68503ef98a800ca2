import { expect, test } from 'vitest';
import type { LogGap } from '../../contract/indexes/protection.ts';
import type { LogTerms } from '../../engines/follow.ts';
import { MODE_CHANGE_MS, resume, timesToCheck } from './coverage.ts';
import type { Memory } from './coverage.ts';

const DAY = 86_400_000;
const now = 100 * DAY;
const commitMs = 220_000;
const gap = { reason: 'batchLoading' } as LogGap;
const terms: LogTerms = {
  gap: null,
  readable: true,
  commitMs,
  keptMs: 7 * DAY,
  servers: { a: 1, b: 2 },
};
const span = {
  from: now - 3000,
  to: now - 2000,
  horizon: now,
  readAt: now,
  settled: 3,
  unsettled: 0,
};
const memory: Memory = {
  cursor: { head: now - 2000, spans: [span] },
  ...{ servers: { a: 1, b: 2 }, setup: 'x', refused: [], gapped: false },
};
const circumstances = { now, knownAt: now - DAY, setup: 'x', refused: [] };
const headAt = (head: number) => ({ cursor: { head, spans: [] } });

test.each<[string, Partial<Memory>, Partial<LogTerms>, RegExp | undefined]>([
  ['nothing has changed', {}, {}, undefined],
  ['a server has restarted', {}, { servers: { a: 1, b: 3 } }, /b has restarted/],
  ['a server has left', {}, { servers: { a: 1 } }, /b has restarted or left/],
  ['a server does not answer', {}, { servers: { a: 1, b: null } }, undefined],
  ['a server has joined', {}, { servers: { a: 1, b: 2, c: 9 } }, undefined],
  ['batch loading begins', {}, { gap }, undefined],
  ['batch loading goes on', { gapped: true }, { gap }, undefined],
  ['batch loading has ended', { gapped: true }, {}, /not have been logged/],
  [
    'a server restarts with the log off',
    {},
    { gap, readable: false, servers: { a: 5 } },
    undefined,
  ],
  ['an index is no longer refused', { refused: ['i'] }, {}, /refused/],
  ['the cursor is days old', headAt(now - 6 * DAY), {}, undefined],
  ['the cursor is about to expire', headAt(now - 6.9 * DAY), {}, /no longer reaches/],
  ['the cursor is old, and so is the log', headAt(now - 30 * DAY), { keptMs: null }, undefined],
])('when %s', (_, remembered, changed, why) => {
  const resumed = resume({ ...memory, ...remembered }, { ...terms, ...changed }, circumstances);
  expect(resumed.repair).toEqual(why && expect.stringMatching(why));
  expect(resume(resumed.memory, { ...terms, ...changed }, circumstances).repair).toBeUndefined();
});

test('a restart is seen although the server did not answer in between', () => {
  const silent = resume(memory, { ...terms, servers: { a: 1, b: null } }, circumstances).memory;
  expect(resume(silent, { ...terms, servers: { a: 1, b: 3 } }, circumstances).repair).toBeDefined();
});

test('a first start reads from when the graph became known, or repairs if the log is shorter', () => {
  expect(resume(null, terms, circumstances)).toMatchObject({
    memory: headAt(now - DAY - commitMs),
    repair: undefined,
  });
  expect(resume(null, terms, { ...circumstances, knownAt: 0 })).toMatchObject({
    memory: headAt(now - commitMs),
    repair: expect.any(String),
  });
});

test('a change of mode has settled transactions found again', () => {
  const settled = (setup: string) =>
    resume(memory, terms, { ...circumstances, setup }).memory.cursor.spans[0]?.settled;
  expect([settled('x'), settled('y')]).toEqual([3, -1]);
});

const late = MODE_CHANGE_MS + 1000;
test.each([
  ['direct', true, [5, 900, 1100, late, late + 1]],
  ['deferred', true, [5, 900, 1100, late + 1]],
  ['deferred', false, [5, 900, 1100, late, late + 1]],
] as const)('%s, with every server behind a shield: %s', (mode, shielded, times) => {
  const found = { settled: [late, 1100, 900, 900], unsettled: [late + 1, 5] };
  expect(timesToCheck(found, { mode, shielded, modeSetAt: 1000 })).toEqual(times);
});
