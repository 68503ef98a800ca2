// From a drifted index to `deferred` and back, on a graph that a user made with no log.
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { discardGraph, startJanusCluster, stockCreate } from '../support/janus-cluster.ts';
import {
  deleteDocuments,
  engineEnv,
  groovy,
  openSearch,
  openSearchUrl,
  REREAD,
  servers,
} from '../support/janusgraph.ts';
import { scrape } from '../support/metrics.ts';
import { Part, runCli } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { freePort } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { readDeferralFacts } from '../../server/store/index-work/deferrals.ts';

const name = `guide_${randomBytes(4).toString('hex')}`;
const INDEX = `/${name}_people`;
const PATIENCE_MS = 120_000;
const straight = {
  'index.search.hostname': new URL(openSearchUrl).host,
};
let cluster, shield: Part;

const onGraph = (server: number, body: string, more = {}) =>
  groovy(server, `def graph = ConfiguredGraphFactory.open(input.name)\n${body}`, { name, ...more });
const cli = (...args: string[]) => runCli([...args, '--coordinator', cluster.coordinators[0].url]);
const params = () => ({ ...cluster.graph(name), index: 'people' });
const index = () => cluster.api.getIndex({ params: params() });
const setMode = (mode: string) => cluster.api.setIndexMode({ params: params(), body: { mode } });
const untilIndex = (what: string, holds: (index: any) => unknown) =>
  until(
    what,
    async () => {
      const found = await index();
      if (!holds(found)) throw new Error(JSON.stringify(found));
      return found;
    },
    PATIENCE_MS,
  );

/** Every server opens the graph again, with these settings. */
async function reconfigure(settings: object) {
  await groovy(
    0,
    `org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.updateConfiguration(
       input.name, new org.apache.commons.configuration2.MapConfiguration(input.settings))`,
    { name, settings },
  );
  const reopen = `${REREAD}; ConfiguredGraphFactory.close(input); ConfiguredGraphFactory.open(input); null`;
  await Promise.all([0, 1].map((server) => groovy(server, reopen, name)));
}

let written = 0;
/** Adds a person, and renames the one before. */
const write = (server: number) =>
  onGraph(
    server,
    `def tx = graph.newTransaction()
     tx.addVertex('name', 'new ' + input.n, 'n', input.n)
     tx.traversal().V().has('n', input.n - 2).property('name', 'renamed ' + input.n).iterate()
     tx.commit()`,
    { n: ++written },
  );

async function expectIndexEqualsGraph() {
  const inGraph = await onGraph(0, `graph.traversal().V().values('name').toList()`);
  await openSearch('POST', `${INDEX}/_refresh`);
  const { body } = await openSearch('GET', `${INDEX}/_search?size=10000`);
  expect(body.hits.hits.map(({ _source }) => _source.name).sort()).toEqual(inGraph.sort());
  expect(inGraph).toHaveLength(written);
}
const eventuallyEqual = () =>
  until('the index equals the graph', () => expectIndexEqualsGraph().then(() => true), PATIENCE_MS);

beforeAll(async () => {
  // A commit that is not settled counts as work for twice this long, and a schema change never is.
  await stockCreate(0, name, [], { 'storage.write-time': 5000 });
  await onGraph(
    0,
    `def system = graph.openManagement()
     system.buildIndex('people', Vertex).addKey(system.makePropertyKey('name').dataType(String).make()).buildMixedIndex('search')
     system.buildIndex('numbered', Vertex).addKey(system.makePropertyKey('n').dataType(Integer).make()).buildCompositeIndex()
     system.commit()`,
  );
  for (let n = 0; n < 5; n++) await write(0);
  cluster = await startJanusCluster({ gateways: 0, database: await startPostgres() });
  await cluster.addIndexer({
    flags: ['--engine', 'janusgraph', '--recheck', '3s'],
    env: engineEnv,
  });
  shield = await new Part(['shield', '--port', await freePort(), '--metrics-port', 0], {
    DATABASE_URL: cluster.database.url,
    GRAPHWARDEN_OPENSEARCH_URL: openSearchUrl,
    GRAPHWARDEN_SHIELD_PASSWORD: 'a secret',
  }).start();
});

afterAll(async () => {
  await cluster?.stop();
  await discardGraph(name).finally(() => shield?.kill());
});

test('a drifted index is verified and repaired with no log, and is shown as unprotected', async () => {
  await deleteDocuments(INDEX.slice(1), 'name:renamed');
  await untilIndex(
    'the log is seen to be off',
    ({ unprotected }) => unprotected?.reason === 'logDisabled',
  );
  const verified = await cli('index', 'verify', name);
  expect(verified.stdout).toMatch(/3 missing/);
  expect((await cli('index', 'repair', name)).code).toBe(0);
  await eventuallyEqual();
});

test('deferred is refused until the log is on, and then until every server uses the shield', async () => {
  await untilIndex('the log is named', ({ whyNotDeferred }) => /tx\.log-tx/.test(whyNotDeferred));
  await expect(setMode('deferred')).rejects.toThrow(/index protect/);
  expect(await cli('index', 'protect', name)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is protected'),
  });
  await untilIndex(
    'it is protected',
    ({ unprotected, whyNotDeferred }) => !unprotected && /hostname/.test(whyNotDeferred),
  );
  await expect(setMode('deferred')).rejects.toThrow(/Set index\.search\.hostname to the shield/);

  await reconfigure({
    'index.search.hostname': new URL(shield.url).host,
    'index.search.elasticsearch.http.auth.type': 'basic',
    'index.search.elasticsearch.http.auth.basic.username': 'janusgraph',
    'index.search.elasticsearch.http.auth.basic.password': 'a secret',
  });
  await untilIndex('nothing is in the way', ({ whyNotDeferred }) => whyNotDeferred === null);
  expect((await setMode('deferred')).mode).toBe('deferred');
});

test("a reindex job's writes are queued, though it skips the log", async () => {
  const queued = async () =>
    (await scrape(shield))['graphwarden_shield_items_total{result="queued"}'];
  await until('the shield knows the mode', () => write(0).then(queued));
  await untilIndex('all is written', ({ state }) => state === 'current');
  await cluster.api.pauseIndex({ params: params() });
  const before = await queued();
  await onGraph(
    0,
    `def system = graph.openManagement()
     system.updateIndex(system.getGraphIndex('people'), org.janusgraph.core.schema.SchemaAction.REINDEX).get()
     system.commit()`,
  );
  expect((await queued()) - before).toBe(written);
  expect((await index()).backlog).toBe(written);
  await cluster.api.resumeIndex({ params: params() });
});

test('switching the mode either way under writes loses nothing', async () => {
  const count = async (result) =>
    (await scrape(shield))[`graphwarden_shield_items_total{result="${result}"}`];
  for (const [mode, result] of [
    ['direct', 'passed'],
    ['deferred', 'queued'],
    ['direct', 'passed'],
  ]) {
    const before = await count(result);
    await setMode(mode);
    await until(`writes are ${result}`, async () => {
      for (const server of [0, 1]) await write(server);
      return (await count(result)) > before + 8;
    });
  }
  await eventuallyEqual();
});

test('a detach is refused while a server uses the shield, and while index work remains', async () => {
  const shielded = await cli('cluster', 'detach');
  expect(shielded.code).not.toBe(0);
  expect(shielded.stderr).toContain(
    `DEFAULT/${name} still uses the shield on ${new URL(servers[0].url).host}`,
  );

  await reconfigure(straight);
  await until(
    'no server uses the shield',
    async () => {
      const { graphs } = await readDeferralFacts(cluster.database, 'local');
      return graphs.every(({ deferral }) => deferral?.shielded.length === 0);
    },
    PATIENCE_MS,
  );
  await cluster.api.pauseIndex({ params: params() });
  await write(1);
  await untilIndex('the follower has queued it', ({ backlog }) => backlog > 0);
  expect((await cli('cluster', 'detach', '--timeout', '1s')).stderr).toMatch(/has a backlog of/);
  await cluster.api.resumeIndex({ params: params() });
});

test('after a detach, with Graphwarden stopped, clients work directly and the index equals the graph', async () => {
  const aliases = async () => JSON.stringify((await openSearch('GET', `${INDEX}/_alias`)).body);
  expect(await aliases()).toContain('graphwarden');
  expect(await cli('cluster', 'detach', '--timeout', '90s')).toMatchObject({ code: 0, stderr: '' });
  await expect(cluster.api.dropGraph({ params: cluster.graph(name) })).rejects.toThrow(/detached/);

  await Promise.all([shield, ...cluster.indexers, ...cluster.agents].map((part) => part.kill()));
  await until(
    'the cluster is forgotten',
    async () => (await cli('cluster', 'forget', 'local')).code === 0,
  );
  expect((await cluster.api.listClusters({})).items).toEqual([]);
  await cluster.coordinators[0].stop();

  expect(await aliases()).not.toContain('graphwarden');
  for (const server of [0, 1]) await write(server);
  await expectIndexEqualsGraph();
  const found = `graph.traversal().V().has('name', textContains('new')).count().next()`;
  expect(await onGraph(1, found)).toBe(2);
});
