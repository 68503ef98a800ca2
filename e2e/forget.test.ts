import { expect, onTestFinished, test } from 'vitest';
import { listAlerts, untilRaised } from './support/alerts.ts';
import { startCluster } from './support/cluster.ts';
import { scrape } from './support/metrics.ts';
import { until } from './support/until.ts';

test('a cluster that is forgotten and declared again has nothing of the old one', async () => {
  const coordinatorFlags = ['--alert-backlog', '1s', '--lease', '5s'];
  const cluster = await startCluster({ servers: 1, coordinatorFlags });
  onTestFinished(() => cluster.stop());
  const { api, params, database } = cluster;
  const [coordinator] = cluster.coordinators;
  const hasIndexSeries = async () =>
    Object.keys(await scrape(coordinator)).some((name) => name.includes('index="names"'));
  const schema = { search: { names: { on: 'vertices' as const, properties: ['name'] } } };
  await api.createGraph({ params: cluster.graph('old'), body: { template: 'social', schema } });
  const indexer = await cluster.addIndexer();
  const index = { params: { ...cluster.graph('old'), index: 'names' } };
  await until('it is filled', async () => (await api.getIndex(index)).state === 'current');
  await indexer.stop();

  // Only a stock cluster can be detached by the API.
  await cluster.servers[0].stop();
  await coordinator.stop();
  await database.query(`UPDATE clusters SET detachment = json_build_object(
    'id', gen_random_uuid(), 'since', '2030-01-01T00:00:00.000Z', 'marked', '[]'::json, 'skipped', '[]'::json, 'error', null)`);
  await coordinator.start();
  await until('the old index is measured', hasIndexSeries);
  await until('it is forgotten', () => api.forgetCluster({ params }));

  await cluster.addServer();
  await until('the old index is not measured', async () => !(await hasIndexSeries()), 20_000);
  await api.createGraph({ params: cluster.graph('new'), body: { template: 'social' } });
  await api.drainReplica({ params: { ...params, replica: 'server-2' } });
  await untilRaised(cluster, 'noReadyReplica');
  expect((await listAlerts(cluster, 'open')).map(({ kind }) => kind)).not.toContain('noIndexer');
});
