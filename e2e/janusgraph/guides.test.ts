// The commands of the guides, as one reader runs them.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startReader } from '../support/guide.ts';
import { discardGraph, freshGraph, query } from '../support/janus-cluster.ts';
import { credentials, groovy, openSearchUrl, REREAD, servers } from '../support/janusgraph.ts';
import { startPostgres } from '../support/postgres.ts';
import { freePort } from '../support/scratch.ts';

const { name } = freshGraph('guide');
let reader, database;

beforeAll(async () => {
  database = await startPostgres();
  reader = startReader({
    ...Object.fromEntries(servers.map(({ url }, place) => [`http://graph-${place + 1}:8182`, url])),
    'an-administrators-password': credentials.password,
    'http://search:9200': openSearchUrl,
    'postgresql://warden@db/graphwarden': database.url,
    'shield-1': '127.0.0.1',
    7404: String(await freePort()),
    shop: name,
  });
});

afterAll(async () => {
  await reader?.stop();
  // The shield has stopped, and a drop needs the index.
  await groovy(
    0,
    `org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.updateConfiguration(input.name,
       new org.apache.commons.configuration2.MapConfiguration(['index.search.hostname': input.host]))`,
    { name, host: new URL(openSearchUrl).host },
  );
  for (const on of [0, 1])
    await groovy(on, `${REREAD}; ConfiguredGraphFactory.close(input); null`, name);
  await discardGraph(name).finally(() => database?.stop());
});

test('Put it in front of JanusGraph', async () => {
  await reader.follow('docs/janusgraph.md');
  for (const { url } of servers) expect(await query(url, name, 'g.V().count()')).toEqual([0]);
});

test('Protect an index', async () => {
  await reader.up().api.changeSchema({
    params: { cluster: 'local', space: 'DEFAULT', name },
    query: { timeout: '2m' },
    body: {
      schema: {
        properties: { note: 'text' },
        search: { notes: { on: 'vertices', properties: ['note'] } },
      },
    },
  });
  const printed = await reader.follow('docs/indexes.md', {
    groovy: async (script) => {
      for (const on of [0, 1]) await groovy(on, script);
    },
  });
  expect(printed).toMatch(/protected[^]*deferred[^]*direct/);
});
