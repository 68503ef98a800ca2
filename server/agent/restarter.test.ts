import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Restarter } from './restarter.ts';

const stuck = { graph: 'g', certain: true };
const { signal } = new AbortController();

function setUp(command?: string) {
  const calls: string[] = [];
  const call = (name: string) => async () => (calls.push(name), { granted: true });
  const api = {
    askRestart: call('ask'),
    vacateReplica: call('vacate'),
    cancelRestart: call('cancel'),
  };
  const session = { params: {}, findings: [] as object[], membership: { incarnation: 'first' } };
  const parts = { api, session, command, url: 'http://server', log: pino({ enabled: false }) };
  return { calls, session, restarter: new Restarter(parts as never) };
}

test('with no command and no probe, nothing is drained', async () => {
  const { calls, restarter } = setUp();
  await restarter.cure(stuck, signal);
  expect(calls).toEqual([]);
});

test.each([
  ['tasksBlocked', ['ask', 'vacate', 'cancel']],
  ['dropMissed', []],
])('with no binding stuck, the finding %s leads to %j', async (kind, expected) => {
  const { calls, session, restarter } = setUp('exit 1');
  session.findings = [{ kind }];
  await restarter.cure(undefined, signal);
  expect(calls).toEqual(expected);
});

test('a command that fails ends the drain, and is tried three times', async () => {
  const { calls, restarter } = setUp('exit 1');
  for (let round = 0; round < 5; round++) await restarter.cure(stuck, signal);
  expect(calls).toEqual(Array(3).fill(['ask', 'vacate', 'cancel']).flat());
});

test('a probe fails from the end of the drain until the server has stopped', async () => {
  const { calls, session, restarter } = setUp();
  expect(restarter.probe()).toBeUndefined();
  const cured = restarter.cure(stuck, signal);
  await expect.poll(() => restarter.probe()).toContain('needs a restart');
  expect(calls).toEqual(['ask', 'vacate']);
  session.membership = { incarnation: 'second' };
  await cured;
  expect(restarter.probe()).toBeUndefined();
});
