import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { Mirror } from '../server/client/mirror.ts';
import type { MirrorOptions } from '../server/client/mirror.ts';
import type { Event } from '../server/contract/event.ts';
import { isProblem } from '../server/contract/api/problem.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { connect } from './support/events.ts';
import { scrape } from './support/metrics.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { startProxy } from './support/proxy.ts';
import type { Proxy } from './support/proxy.ts';
import { until } from './support/until.ts';

const SEED = Number(process.env.SEED ?? 7400);

let cluster: Cluster;
let proxies: Proxy[];
let stopAll: AbortController;

async function begin(options: Parameters<typeof startCluster>[0]) {
  cluster = await startCluster({ servers: 0, ...options });
  proxies = await Promise.all(cluster.coordinators.map(({ url }) => startProxy(url)));
  stopAll = new AbortController();
}

async function end() {
  stopAll.abort();
  await Promise.all(proxies.map((proxy) => proxy.stop()));
  await cluster.stop();
}

/** A client of the watch that records all that it is told. Replicas stand for every kind of entity. */
async function client(name: string, more: Partial<MirrorOptions> = {}, signal = stopAll.signal) {
  const events: Event[] = [];
  const reconnects: boolean[] = [];
  const options = {
    urls: proxies.map(({ url }) => url),
    connect,
    cluster: name,
    kinds: ['replica'] as const,
    ...more,
  };
  const mirror = new Mirror(
    {
      ...options,
      onEvents: (batch) => events.push(...batch),
      onReconnect: ({ missed }) => reconnects.push(missed),
    },
    signal,
  );
  await until('the client connects', () => mirror.health.connected);
  const replicas = () =>
    mirror.state.replicaList().map(({ id, url, draining }) => ({ id, url, draining }));
  /** Waits until it is at the database's head, and checks that its state is the database's. */
  async function caughtUp() {
    await until('the client is at the head', async () => {
      const [head] = await cluster.database.query('SELECT id FROM head');
      return mirror.health.connected && mirror.health.position?.id === head.id;
    });
    const stored = 'SELECT id, url, draining FROM replicas WHERE cluster = $1 ORDER BY id';
    expect(replicas()).toEqual(await cluster.database.query(stored, [name]));
  }
  return { mirror, events, reconnects, caughtUp };
}

function declare(name: string, ids: string[], api = cluster.api, port = 8080) {
  const replicas = ids.map((id) => ({ id, url: `http://${id}:${port}` }));
  return api.declareCluster({ params: { cluster: name }, body: { engine: 'builtin', replicas } });
}

describe('the watch', () => {
  beforeAll(() => begin({ coordinators: 2 }));
  afterAll(end);

  const step = fc.record({
    action: fc.constantFrom(
      'declare',
      'declare',
      'drain',
      'undrain',
      'forget',
      'cut',
      'refuse',
      'heal',
    ),
    ids: fc.uniqueArray(fc.constantFrom(...'abcdef'), { minLength: 1, maxLength: 3 }),
    port: fc.integer({ min: 1, max: 9999 }),
    coordinator: fc.nat(1),
  });
  const writers = fc.array(fc.array(step, { minLength: 20, maxLength: 40 }), {
    minLength: 3,
    maxLength: 5,
  });

  test(`loses, repeats and reorders nothing, under concurrent writers and random cuts (seed ${SEED})`, async () => {
    let runs = 0;
    let resumes = 0;
    const property = fc.asyncProperty(writers, async (scripts) => {
      const name = `run-${runs++}`;
      const stop = new AbortController();
      await declare(name, []);
      const urls = proxies.map(({ url }) => url);
      const clients = await Promise.all(
        [urls, urls.toReversed(), [urls[0]]].map((urls) => client(name, { urls }, stop.signal)),
      );

      await Promise.all(
        scripts.map(async (script) => {
          for (const { action, ids, port, coordinator } of script) {
            const api = createApi({
              urls: [cluster.coordinators[coordinator].url],
              actor: 'writer',
            });
            const params = { cluster: name, replica: ids[0] };
            const actions = {
              declare: () => declare(name, ids, api, port),
              drain: () => api.drainReplica({ params }),
              undrain: () => api.undrainReplica({ params }),
              forget: () => api.forgetReplica({ params }),
              cut: async () => proxies[coordinator].cut(),
              refuse: async () => proxies[coordinator].refuse(),
              heal: async () => proxies[coordinator].heal(),
            };
            await actions[action]().catch(
              (error) => isProblem(error, 'not-found') || Promise.reject(error),
            );
          }
        }),
      );
      for (const proxy of proxies) proxy.heal();

      const history = `SELECT id FROM events WHERE cluster = $1 AND kind = 'replica' ORDER BY revision`;
      const committed = await cluster.database.query(history, [name]);
      for (const { caughtUp, events, reconnects } of clients) {
        await caughtUp();
        expect(events.map(({ id }) => ({ id }))).toEqual(committed);
        expect(reconnects.slice(1)).not.toContain(true);
        resumes += reconnects.length - 1;
      }
      stop.abort();
    });
    await fc.assert(property, { seed: SEED, numRuns: 6, endOnFailure: true });
    expect(resumes).toBeGreaterThan(runs);
  });

  test('takes silence for a disconnect, and resumes on another coordinator', async () => {
    await declare('silent', ['a']);
    const { caughtUp, reconnects, events } = await client('silent');
    proxies[0].silence();
    await declare('silent', ['b']);
    await caughtUp();
    expect(reconnects).toEqual([true, false]);
    expect(events).toMatchObject([{ value: { id: 'b' } }]);
    proxies[0].heal();
  });

  test('cuts off a reader that falls behind, while others are served', async () => {
    await declare('flood', []);
    const { caughtUp } = await client('flood', { urls: [cluster.coordinators[0].url] });
    const slow = connect(
      `${cluster.coordinators[0].url.replace('http', 'ws')}/api/v1/watch?cluster=flood`,
    );
    await once(slow, 'message');
    slow.pause();
    const watchers = async () =>
      (await scrape(cluster.coordinators[0])).graphwarden_coordinator_watchers;
    const before = await watchers();
    const ids = Array.from({ length: 800 }, (_, place) => `${'r'.repeat(90)}${1000 + place}`);
    for (let port = 1; (await watchers()) >= before; port++)
      await declare('flood', ids, cluster.api, port);
    slow.terminate();
    await caughtUp();
  });
});

describe.skipIf(!hasPostgres)('the watch, when history changes', () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
    await begin({ database: postgres, coordinatorFlags: ['--keep-events', 5] });
  });
  afterAll(end);

  test('gives a snapshot, and says that events were missed, after compaction', async () => {
    await declare('compacted', ['a']);
    const { caughtUp, reconnects, mirror } = await client('compacted');
    proxies[0].refuse();
    await declare('compacted', [...'bcdefghij']);
    const position = [mirror.health.position!.revision];
    await until(
      'its position is compacted',
      async () =>
        !(await postgres.query('SELECT FROM events WHERE revision = $1', position)).length,
    );
    proxies[0].heal();
    await caughtUp();
    expect(reconnects).toEqual([true, true]);
  });

  test('tells a restored database from the old one, even at the same revision', async () => {
    await declare('restored', ['a']);
    const restore = await postgres.backUp();
    await declare('restored', ['lost']);
    const away = await client('restored');
    const present = await client('restored', { urls: [cluster.coordinators[0].url] });
    const { revision } = away.mirror.health.position!;
    proxies[0].refuse();
    await restore();
    await until('the coordinator writes again', () => declare('restored', ['new']));
    // The history that was lost may also have held an alert about another cluster.
    const head = async () => (await postgres.query('SELECT revision::int FROM head'))[0].revision;
    for (let port = 1; (await head()) < revision; port++)
      await declare('restored', ['new'], cluster.api, port);
    proxies[0].heal();

    for (const { caughtUp, reconnects } of [away, present]) {
      await caughtUp();
      expect(reconnects.slice(1)).toContain(true);
    }
    expect(away.mirror.health.position!.revision).toBeGreaterThanOrEqual(revision);
  });

  test("hears of another coordinator's commits without LISTEN, and listens again", async () => {
    await declare('unheard', []);
    const { caughtUp, reconnects } = await client('unheard');
    const listeners = `FROM pg_stat_activity WHERE application_name = 'graphwarden-listen'`;
    const [{ pid }] = await until('the coordinator listens', async () => {
      const rows = await postgres.query(`SELECT pid ${listeners}`);
      return rows.length ? rows : undefined;
    });
    const other = createApi({ urls: [(await cluster.addCoordinator()).url], actor: 'other' });
    // A stopped backend passes on no notification, and does not close its connection.
    process.kill(pid, 'SIGSTOP');
    try {
      await declare('unheard', ['a'], other);
      await caughtUp();
      await until(
        'it listens again',
        async () => (await postgres.query(`SELECT pid ${listeners}`)).length === 3,
      );
    } finally {
      process.kill(pid, 'SIGCONT');
    }
    expect(reconnects).toEqual([true]);
  });
});
