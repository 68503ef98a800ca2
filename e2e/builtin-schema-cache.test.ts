import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { graphOn } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { scrape } from './support/metrics.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { startProxy, watchSockets } from './support/proxy.ts';
import type { Proxy } from './support/proxy.ts';
import { until } from './support/until.ts';

describe.skipIf(!hasPostgres)(
  "server B's schema is never stale, and its watch comes back, after",
  () => {
    let postgres: Postgres;
    let cluster: Cluster;
    /** The address of the coordinator for both servers, so that it can be replaced under them. */
    let front: Proxy;
    /** B's own way to that address. */
    let link: Proxy;
    let a: ReturnType<typeof graphOn>;
    let b: ReturnType<typeof graphOn>;
    let changes = 0;
    let probes = 0;

    beforeAll(async () => {
      postgres = await startPostgres();
      cluster = await startCluster({ servers: 0, database: postgres });
      front = await startProxy(cluster.coordinators[0].url);
      link = await startProxy(front.url);
      await Promise.all([front, link].map(({ url }) => cluster.addServer({ via: [url] })));
      await cluster.api.createGraph({
        params: cluster.graph('g'),
        body: { schema: { vertices: { item: {} } } },
      });
      [a, b] = cluster.servers.map((server) => graphOn(server, 'g'));
      await change();
    });
    afterAll(async () => {
      await cluster?.stop();
      await Promise.all([link?.stop(), front?.stop()]);
    });

    const item = (property: string) => ({ label: 'item', properties: { [property]: 'x' } });

    /** Has A replace `item` by a label whose only property is new, and gives that property. */
    async function replaceItem() {
      const name = `p${++changes}`;
      const answers = [
        await a.delete('/schema/vertexlabels/item'),
        await a.post('/schema/propertykeys', { name }),
        await a.post('/schema/vertexlabels', { name: 'item', properties: [name] }),
        await a.post('/graph/vertices', item(name)),
      ];
      expect(answers.map(({ status }) => status)).toEqual([202, 202, 201, 201]);
      return name;
    }

    /** Replaces `item` while B has it in its cache. */
    async function change() {
      const [old] = (await b.get('/schema/vertexlabels/item')).body.properties;
      return { old, name: await replaceItem() };
    }

    /** Any call refreshes the cache, so each kind of call gets a change of its own to be the first after. */
    async function expectNoStaleAnswer() {
      const firstCalls: ((changed: { old: string; name: string }) => Promise<void>)[] = [
        async ({ old }) => expect((await b.post('/graph/vertices', item(old))).status).toBe(400),
        async ({ name }) => expect((await b.post('/graph/vertices', item(name))).status).toBe(201),
        async ({ name }) =>
          expect((await b.get('/schema/vertexlabels/item')).body.properties).toEqual([name]),
        async ({ name }) =>
          expect((await b.get('/graph/vertices', { label: 'item' })).body.vertices).toMatchObject([
            item(name),
          ]),
        async ({ name }) =>
          expect(
            (await b.get('/graph/vertices', { properties: { [name]: 'x' } })).body.vertices,
          ).toHaveLength(1),
      ];
      for (const call of firstCalls) await call(await change());
    }

    /** B learns of a graph only by its watch. */
    async function expectWatchBack(api = cluster.api) {
      const name = `probe_${++probes}`;
      await until(`${name} is asked for`, () =>
        api.createGraph({ params: cluster.graph(name), query: { wait: 'none' } }),
      );
      await until(
        `B serves ${name}`,
        async () => (await graphOn(cluster.servers[1], name).get()).status === 200,
      );
      await until('B is ready at the current generation', async () => {
        const { status, schema } = await api.getGraph({ params: cluster.graph('g') });
        const current = schema?.vertices?.item?.properties?.[0] === `p${changes}`;
        return current && status.replicas.every(({ state }) => state === 'READY');
      });
    }

    const ofB = async (name: string) =>
      (await scrape(cluster.servers[1]))[`graphwarden_server_schema_${name}_total`];

    test('no fault, when the cache spares every load', async () => {
      await expectNoStaleAnswer();
      await expectWatchBack();
      const loads = await ofB('loads');
      await b.post('/graph/vertices', item(`p${changes}`));
      await b.get('/graph/vertices');
      await b.get('/schema');
      expect(await ofB('loads')).toBe(loads);
    });

    test('a closed socket', async () => {
      link.refuse(watchSockets);
      await expectNoStaleAnswer();
      link.heal();
      await expectWatchBack();
    });

    test('a silent socket', async () => {
      link.silence(watchSockets);
      await expectNoStaleAnswer();
      link.heal();
      await expectWatchBack();
    });

    test('compaction, which also clears the cache', async () => {
      const clears = await ofB('cache_clears');
      link.refuse(watchSockets);
      await expectNoStaleAnswer();
      await cluster.api.createGraph({ params: cluster.graph('missed'), query: { wait: 'one' } });
      // A coordinator may keep recent events in memory.
      await cluster.coordinators[0].kill();
      await postgres.query('DELETE FROM events WHERE revision < (SELECT revision FROM head)');
      await cluster.coordinators[0].start();
      link.heal();
      await expectWatchBack();
      expect((await graphOn(cluster.servers[1], 'missed').get()).status).toBe(200);
      expect(await ofB('cache_clears')).toBeGreaterThan(clears);
    });

    test("the loss of the coordinator's LISTEN connection", async () => {
      const end = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query ILIKE 'LISTEN %'`;
      await until('a listener is ended', async () => (await postgres.query(end)).length);
      await expectNoStaleAnswer();
      await expectWatchBack();
    });

    test('a restored database, in which the same number of changes gives another schema', async () => {
      const restore = await postgres.backUp();
      const lost = await change();
      expect((await b.post('/graph/vertices', item(lost.name))).status).toBe(201);
      await expectWatchBack();
      // Frozen, B keeps the lost schema in its cache until the other history has as many changes.
      cluster.servers[1].freeze();
      await restore();
      await until('A reaches the restored database', async () => (await a.get()).status === 200);
      const name = await replaceItem();
      cluster.servers[1].thaw();
      const answer = await until('B reaches the restored database', async () => {
        const { status } = await b.post('/graph/vertices', item(lost.name));
        return status !== 503 && status;
      });
      expect(answer).toBe(400);
      await until(
        'B takes the new schema',
        async () => (await b.post('/graph/vertices', item(name))).status === 201,
      );
      await expectNoStaleAnswer();
      await expectWatchBack();
    });

    test("the coordinator's restart", async () => {
      await cluster.coordinators[0].kill();
      await expectNoStaleAnswer();
      await cluster.coordinators[0].start();
      await expectWatchBack();
    });

    test("the coordinator's replacement", async () => {
      await cluster.coordinators[0].kill();
      await expectNoStaleAnswer();
      front.target = (await cluster.addCoordinator()).url;
      await expectWatchBack(createApi({ urls: [front.target], actor: 'test' }));
    });
  },
);
