import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ProblemError } from '../../contract/api/problem.ts';
import { hugegraphProtocol } from '../../engines/hugegraph/protocol.ts';
import { jsonReply } from '../../engines/json-reply.ts';
import { bounds } from '../bounds.ts';
import type { Context } from '../context.ts';
import { Tasks } from './tasks.ts';

const graph = { space: 'DEFAULT', name: 'g' };
const question = { method: 'GET', path: '/tasks/1', headers: [] };

/** A task whose state the test sets, and a coordinator that records its operations. */
function setUp() {
  const world = { status: 200, task: 'running', coordinatorAway: false, calls: [] as string[] };
  const send = async () => ({
    ending: 'replied',
    reply: jsonReply(world.status, { task_status: world.task }),
  });
  const context = {
    protocol: hugegraphProtocol,
    halt: new AbortController().signal,
    log: pino({}, { write: () => world.calls.push('warning') }),
    router: { pick: () => ({ send }) },
    mirror: { state: { graphNamed: () => ({ phase: 'published' }) } },
    api: {
      async takeTurn({ body }: any) {
        if (world.coordinatorAway) throw new ProblemError('unavailable', 'away');
        world.calls.push(body.kind);
        return { replica: 'a' };
      },
      async endTurn({ body }: any) {
        if (world.coordinatorAway) throw new ProblemError('unavailable', 'away');
        world.calls.push(body.outcome);
      },
    },
  };
  return { world, tasks: new Tasks(context as unknown as Context) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([
  ['success', true],
  ['failed', true],
  ['running', false],
])('a task that is %s after a second ends within its operation: %s', async (state, ends) => {
  const { world, tasks } = setUp();
  const soon = tasks.endsSoon(question);
  await vi.advanceTimersByTimeAsync(1000);
  world.task = state;
  await vi.advanceTimersByTimeAsync(bounds.taskWaitMs);
  expect(await soon).toBe(ends);
});

test("a long task's end takes one operation, even when it falls in a coordinator's outage", async () => {
  const { world, tasks } = setUp();
  tasks.follow(graph, question);
  await vi.advanceTimersByTimeAsync(60_000);
  Object.assign(world, { task: 'success', coordinatorAway: true });
  await vi.advanceTimersByTimeAsync(60_000);
  expect([world.calls, tasks.follows(graph)]).toEqual([[], true]);
  world.coordinatorAway = false;
  await vi.advanceTimersByTimeAsync(60_000);
  expect([world.calls, tasks.follows(graph)]).toEqual([['schema', 'applied'], false]);
});

test('whoever reads that a task has ended waits for its effect, which is spread once', async () => {
  const { world, tasks } = setUp();
  tasks.follow(graph, question);
  await vi.advanceTimersByTimeAsync(10);
  world.task = 'success';
  await tasks.catchUp(graph);
  expect(world.calls).toEqual(['schema', 'applied']);
  await vi.advanceTimersByTimeAsync(60_000);
  expect([world.calls.length, tasks.count]).toEqual([2, 0]);
});

test('a task that its caller may not read is given up with a warning', async () => {
  const { world, tasks } = setUp();
  world.status = 403;
  tasks.follow(graph, question);
  await vi.advanceTimersByTimeAsync(10);
  expect([world.calls, tasks.count]).toEqual([['warning'], 0]);
});
