import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '../../server/client/api.ts';
import { graphOn, person, vertexPath } from '../support/builtin.ts';
import { startCluster } from '../support/cluster.ts';
import { startLoad } from '../support/load.ts';
import { Part, program } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { releaseProgram } from './build.ts';

test("the release's coordinator writes nothing once today's has migrated, and its callers move on", async () => {
  const database = await startPostgres({ migrated: false });
  const cluster = await startCluster({ program: releaseProgram, database, servers: 0 });
  const today = new Part(['coordinator', '--port', 0], { DATABASE_URL: database.url });
  onTestFinished(() => today.kill().then(cluster.stop));
  await today.start();

  const declare = { params: cluster.params, body: { engine: 'builtin' } };
  await expect(cluster.api.declareCluster(declare)).rejects.toThrow(/Upgrade this coordinator/);
  expect(await database.query('SELECT FROM clusters')).toEqual([]);

  await createApi({ urls: [cluster.coordinators[0].url, today.url] }).declareCluster(declare);
  expect(await database.query('SELECT name FROM clusters')).toEqual([{ name: 'local' }]);
});

test('a rolling upgrade from the release, part by part, loses no request', async () => {
  const database = await startPostgres({ migrated: false });
  const cluster = await startCluster({
    program: releaseProgram,
    database,
    coordinators: 2,
    servers: 2,
    gateways: 2,
  });
  onTestFinished(() => cluster.stop());
  const { api, coordinators, gateways, servers } = cluster;
  await cluster.addIndexer();
  const schema = { search: { names: { on: 'vertices' as const, properties: ['name'] } } };
  await api.createGraph({
    params: cluster.graph('shop'),
    body: { template: 'social', schema, index: { mode: 'deferred' } },
  });

  /** As a balancer does, it leaves out the gateway that is about to stop. */
  let inService = gateways;
  const shop = (count: number) => graphOn(inService[count % inService.length], 'shop');
  const writes = startLoad(
    'writes',
    5,
    async (n) => (await shop(n).ok('POST', '/graph/vertices', person(`p${n}`))).id,
  );
  await writes.advanced();
  const loads = [
    writes,
    startLoad('reads', 5, (n) => shop(n).ok('GET', vertexPath(writes.results.at(-1)))),
    startLoad('the API', 50, () => api.getGraph({ params: cluster.graph('shop') })),
  ];
  const advanced = () => Promise.all(loads.map((load) => load.advanced()));

  for (const part of [...coordinators, ...servers, ...gateways, ...cluster.indexers]) {
    inService = gateways.filter((gateway) => gateway !== part);
    await advanced();
    await part.stop();
    part.program = program;
    await part.start();
    await until('it is ready', async () => (await fetch(`${part.metricsUrl}/readyz`)).ok);
    await cluster.untilGraph('shop', 'READY');
  }
  await advanced();
  await Promise.all(loads.map((load) => load.stop()));
  expect(loads.flatMap(({ failures }) => failures)).toEqual([]);

  const { vertices } = await shop(0).ok('GET', '/graph/vertices?limit=-1');
  expect(vertices.map(({ id }: any) => id).sort()).toEqual(writes.results.toSorted());
  const last = {
    params: { ...cluster.graph('shop'), index: 'names' },
    query: { text: `p${writes.results.length - 1}` },
  };
  await until('the last write is found', async () => (await api.searchIndex(last)).matches.length);
  await api.createGraph({ params: cluster.graph('after'), body: {} });
});
