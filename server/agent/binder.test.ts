import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import type { Report } from '../contract/routes/agents.ts';
import { EngineError, NeedsRestart } from '../engines/engine.ts';
import type { Admin } from '../engines/engine.ts';
import { Binder } from './binder.ts';
import type { Pass } from './pass.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A binder beside a server that caches its schema, with each call and report in one log. */
function setUp({ settings = {}, graph = {}, cached = 'one' } = {}) {
  const log: string[] = [];
  let bound = 'observe' in settings;
  const server = { cached, stored: 'one', failure: undefined as Error | undefined };
  const admin = {
    async bind() {
      log.push('bind');
      bound = true;
    },
    async prove() {
      if (server.failure) throw server.failure;
      if (!bound) throw new EngineError('refused', 'not bound');
      return { fingerprint: server.cached, schema: {} };
    },
    async refresh(_: unknown, { mayWrite }: { mayWrite: boolean }) {
      log.push(mayWrite ? 'refresh' : 'look');
      if (mayWrite) server.cached = server.stored;
      return mayWrite;
    },
  } as unknown as Admin;
  const pass = {
    admin,
    incarnation: 'first',
    capabilities: { coherentSchema: false },
    engine: 'hugegraph',
    graph: {
      settings: { ...DEFAULT_SETTINGS, ...settings },
      origin: 'created',
      generation: 2,
      fingerprint: 'one',
      wasReady: true,
      ...graph,
    } as Graph,
  } as Pass;
  const say = (_: string, report: Report) =>
    log.push(report.state + (report.authoritative ? '!' : ''));
  const binder = new Binder(say, () => true);
  /** One periodic check, and what it did. */
  async function check() {
    binder.recheck();
    await binder.reconcile(pass);
    return log.splice(0).join(' ');
  }
  return { server, check, pass, binder };
}

test('a binding that stays ready is reported once', async () => {
  const { check } = setUp();
  expect([await check(), await check()]).toEqual(['bind READY', '']);
});

test('a schema that changed is routed around, refreshed, and then reported as the newest', async () => {
  const { server, check } = setUp();
  await check();
  server.cached = server.stored = 'two';
  expect(await check()).toBe('STALE refresh STALE!');
});

test('a stale server is refreshed before it is ever called ready', async () => {
  expect(await setUp({ cached: 'old' }).check()).toBe('bind refresh READY');
});

test.each([
  [{ graph: { origin: 'adopted' } }, 'bind refresh READY'],
  [{ settings: { markers: 'none' } }, 'bind refresh READY'],
  [{ settings: { observe: true } }, 'look STALE'],
])('with %j a stale server gets: %s', async (sketch, expected) => {
  expect(await setUp({ ...sketch, cached: 'old' }).check()).toBe(expected);
});

test('a replica whose schema is overruled again and again stops claiming it', async () => {
  const { server, check, pass } = setUp();
  server.cached = server.stored = 'mine';
  const reports = [];
  for (; reports.length < 5; pass.graph.generation += 2)
    reports.push((await check()).split(' ').at(-1));
  expect(reports).toEqual(['STALE!', 'STALE!', 'STALE!', 'STALE', 'STALE']);
});

test('a restart is wanted at once where it is the known cure, and after a minute of silence', async () => {
  const { server, check, binder } = setUp();
  const after = async (ms: number, failure?: Error) => {
    vi.advanceTimersByTime(ms);
    server.failure = failure;
    await check();
    return binder.stuck?.certain;
  };
  const silence = new EngineError('unavailable', 'silent');
  expect([await after(0, silence), await after(61_000, silence), await after(20_000)]).toEqual([
    undefined,
    false,
    undefined,
  ]);
  expect([
    await after(0, new NeedsRestart('unbound')),
    await after(61_000, new EngineError('refused', 'gone')),
  ]).toEqual([true, undefined]);
});

test('a refusal is reported at once, and tried again only after its backoff', async () => {
  const { server, check } = setUp();
  server.failure = new EngineError('refused', 'no');
  expect([await check(), await check()]).toEqual(['bind FAILED', '']);
  server.failure = undefined;
  vi.advanceTimersByTime(250);
  expect(await check()).toBe('READY');
});

test('a server that is briefly away does not fail its ready bindings, and one that stays away does', async () => {
  const { server, check } = setUp();
  await check();
  server.failure = new EngineError('unavailable', 'busy');
  expect(await check()).toBe('');
  vi.advanceTimersByTime(16_000);
  expect(await check()).toBe('FAILED');
});
