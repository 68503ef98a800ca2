import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../server/store/database.ts';
import { graphOn, person } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import { hasPooler, startPooler } from './support/pooler.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { until } from './support/until.ts';

describe.skipIf(!hasPostgres || !hasPooler)('behind a transaction pooler', () => {
  let pooler: Awaited<ReturnType<typeof startPooler>>;
  beforeAll(async () => {
    pooler = await startPooler(await startPostgres({ migrated: false }));
  });
  afterAll(() => pooler.stop());

  test('a transaction that idles is ended, and its session keeps no setting', async () => {
    const database = new Database({ url: pooler.url, log: pino({ enabled: false }) });
    onTestFinished(() => database.close());
    const show = `SELECT current_setting('idle_in_transaction_session_timeout') AS timeout`;
    expect(await database.transaction((sql) => sql.query(show))).toEqual([{ timeout: '15s' }]);
    expect(await database.query(show)).toEqual([{ timeout: '0' }]);
  });

  test('the parts migrate, create, write and index, and no statement fails', async () => {
    const database = { ...pooler, async stop() {} };
    const cluster = await startCluster({ database, coordinators: 2, servers: 1, gateways: 1 });
    onTestFinished(() => cluster.stop());
    await cluster.addIndexer();
    const schema = { search: { names: { on: 'vertices' as const, properties: ['name'] } } };
    const body = { template: 'social' as const, schema, index: { mode: 'deferred' as const } };
    await cluster.api.createGraph({ params: cluster.graph('pooled'), body });
    await graphOn(cluster.servers[0], 'pooled').post('/graph/vertices/batch', [person('ann')]);
    const search = {
      params: { ...cluster.graph('pooled'), index: 'names' },
      query: { text: 'ann' },
    };
    await until('it is found', async () => (await cluster.api.searchIndex(search)).matches.length);

    expect((await cluster.api.listEvents({ query: { name: 'pooled' } })).items).not.toEqual([]);
    const parts = [...cluster.coordinators, ...cluster.servers, ...cluster.indexers];
    expect(parts.map(({ output }) => output).join('')).not.toMatch(/"level":"error"|statement/);
  });
});
