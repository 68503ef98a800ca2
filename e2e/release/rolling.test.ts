import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '../../server/client/api.ts';
import { startCluster } from '../support/cluster.ts';
import { Part } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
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
