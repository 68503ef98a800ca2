import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { listAlerts } from './support/alerts.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { startLoad } from './support/load.ts';
import { graphClient } from './support/native.ts';
import type { Part } from './support/part.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { until } from './support/until.ts';

describe.skipIf(!hasPostgres)('two coordinators, two gateways and three replicas', () => {
  let postgres: Postgres;
  let cluster: Cluster;
  /** The gateways that a load balancer would use, with the requests that it has open on each. */
  const balanced = new Map<Part, Set<unknown>>();

  beforeAll(async () => {
    postgres = await startPostgres();
    cluster = await startCluster({ database: postgres, coordinators: 2, gateways: 2 });
    await cluster.api.createGraph({ params: cluster.graph('shop'), body: { template: 'social' } });
    for (const gateway of cluster.gateways) balanced.set(gateway, new Set());
  });
  afterAll(() => cluster?.stop());

  function balance<T>(count: number, call: (url: string) => Promise<T>) {
    const [gateway, open] = [...balanced][count % balanced.size];
    const answer = call(gateway.url).finally(() => open.delete(answer));
    open.add(answer);
    return answer;
  }

  function startTraffic(round: string) {
    const loads = {
      writes: startLoad('writing', 20, (count) =>
        balance(count, async (url) => {
          const person = { label: 'person', properties: { name: `${round}${count}` } };
          return (await graphClient(url, 'shop').ok('POST', '/graph/vertices', person)).id;
        }),
      ),
      reads: startLoad('reading', 20, (count) =>
        balance(count, (url) => graphClient(url, 'shop').ok('GET', '/graph/vertices?limit=1')),
      ),
      creates: startLoad('creating', 300, (count) =>
        cluster.api.createGraph({ params: cluster.graph(`${round}_${count}`), body: {} }),
      ),
      nativeCreates: startLoad('creating natively', 300, (count) =>
        balance(count, async (url) => {
          const graph = graphClient(url, `${round}_native_${count}`);
          const { status, body } = await graph.create();
          if (status >= 300) throw new Error(`${status} ${body.message}`);
          return graph.name;
        }),
      ),
    };
    const all = Object.values(loads);
    return {
      ...loads,
      failures: () => all.flatMap(({ failures }) => failures),
      advanced: () => Promise.all(all.map((load) => load.advanced())),
      stop: () => Promise.all(all.map((load) => load.stop())),
    };
  }

  async function expectNothingLost(traffic: ReturnType<typeof startTraffic>) {
    const shop = graphClient(cluster.gateways[0].url, 'shop');
    const { vertices } = await shop.ok('GET', '/graph/vertices?limit=10000');
    const stored = new Set(vertices.map(({ id }: { id: string }) => id));
    expect(traffic.writes.results.filter((id) => !stored.has(id))).toEqual([]);
    for (const { name, uid } of traffic.creates.results)
      expect((await cluster.untilGraph(name, 'READY')).uid).toBe(uid);
    for (const name of traffic.nativeCreates.results) await cluster.untilGraph(name, 'READY');
  }

  const losses = async () =>
    (await cluster.api.listEvents({ query: { type: 'replica.lost,gateway.lost' } })).items;

  test('are restarted one by one under load, and no request fails and nobody is paged', async () => {
    const traffic = startTraffic('rolled');
    try {
      await traffic.advanced();
      for (const coordinator of cluster.coordinators) {
        await coordinator.stop();
        await coordinator.start();
        await traffic.advanced();
      }
      for (const gateway of cluster.gateways) {
        // A load balancer stops sending first, but does not wait for what is open.
        const open = balanced.get(gateway)!;
        balanced.delete(gateway);
        await Promise.race([Promise.allSettled(open), http('GET', `${gateway.metricsUrl}/readyz`)]);
        await gateway.stop();
        await gateway.start();
        balanced.set(gateway, open);
        await traffic.advanced();
      }
      for (const [place, server] of cluster.servers.entries()) {
        await server.stop();
        expect((await cluster.untilGraph('shop', 'READY')).status.ready).toBe(2);
        await server.start();
        await cluster.untilReplica(`server-${place + 1}`, 'live');
        await cluster.api.getGraph({ params: cluster.graph('shop'), query: { wait: 'all' } });
        await traffic.advanced();
      }
    } finally {
      await traffic.stop();
    }
    expect(traffic.failures()).toEqual([]);
    await expectNothingLost(traffic);
    expect(await listAlerts(cluster)).toEqual([]);
    expect(await losses()).toEqual([]);
  }, 300_000);

  test('lose nothing that was acknowledged when PostgreSQL restarts under load', async () => {
    const traffic = startTraffic('paused');
    try {
      await traffic.advanced();
      await postgres.pause();
      await until('creates and writes are refused', () =>
        [traffic.creates, traffic.writes].every(({ failures }) => failures.length > 1),
      );
      await postgres.resume();
      await traffic.advanced();
    } finally {
      await traffic.stop();
    }
    expect(traffic.creates.failures.join()).toContain('The database is unavailable');
    for (const failure of [...traffic.reads.failures, ...traffic.writes.failures])
      expect(failure).toContain(': 503 ');
    await expectNothingLost(traffic);
    expect(await listAlerts(cluster)).toEqual([]);
    expect(await losses()).toEqual([]);
  }, 300_000);

  test('a create leaves a frozen coordinator, which does not make it again when it thaws', async () => {
    const [first, second] = cluster.coordinators;
    const api = createApi({ urls: [first.url, second.url], actor: 'test' });
    const params = cluster.graph('once');
    first.freeze();
    try {
      expect((await api.createGraph({ params, body: {} })).status.state).toBe('READY');
      await api.dropGraph({ params });
    } finally {
      first.thaw();
    }
    await until(
      'it is ready',
      async () => (await http('GET', `${first.url}/readyz`)).status === 200,
    );
    expect((await http('GET', cluster.graphUrl('once'))).status).toBe(404);
  });

  test('a coordinator that is stopped finishes one wait, and hands another back', async () => {
    const [first, second] = cluster.coordinators;
    const api = createApi({ urls: [first.url, second.url], actor: 'test' });
    const [gateway] = cluster.gateways;
    const [, , server] = cluster.servers;
    // The drop waits for the gateway, and the create for the server.
    await cluster.api.createGraph({ params: cluster.graph('brief'), body: {} });
    gateway.freeze();
    const dropped = http('DELETE', cluster.graphUrl('brief'));
    await cluster.untilGraph('brief', 'DROPPING');
    const stopped = first.stop();
    await until(
      'it is not ready',
      async () => (await http('GET', `${first.url}/readyz`)).status === 503,
    );
    const patch = { schema: { properties: { size: 'int' } } } as const;
    expect(await http('PATCH', `${cluster.graphUrl('shop')}/schema`, patch)).toMatchObject({
      status: 503,
      body: { notRun: true },
    });
    gateway.thaw();
    expect((await dropped).status).toBe(200);
    await stopped;

    await first.start();
    server.freeze();
    const created = api.createGraph({ params: cluster.graph('handed'), body: {} });
    await until('it is reserved', () => cluster.api.getGraph({ params: cluster.graph('handed') }));
    await first.stop();
    server.thaw();
    expect(await created).toMatchObject({ name: 'handed', status: { state: 'READY' } });
    await first.start();
  });

  test('a native create that is handed from one coordinator to another is not refused as its own rival', async () => {
    const [asked, , behind] = cluster.servers;
    const native = graphClient(asked.url, 'passed');
    behind.freeze();
    const created = native.create();
    try {
      await until('it is reserved', () =>
        cluster.api.getGraph({ params: cluster.graph('passed') }),
      );
      for (const coordinator of cluster.coordinators) {
        await coordinator.stop();
        await coordinator.start();
      }
    } finally {
      behind.thaw();
    }
    expect(await created).toMatchObject({ status: 201 });
    expect((await native.create()).body.message).toContain('has existed');
  });
});
