import { randomBytes } from 'node:crypto';
import { discardGraph, startJanusCluster } from './janus-cluster.ts';
import { engineEnv, groovy, openSearch, openSearchUrl } from './janusgraph.ts';
import { Part } from './part.ts';
import { startPostgres } from './postgres.ts';
import { freePort } from './scratch.ts';
import { until } from './until.ts';

const SCHEMA = {
  properties: { name: 'text', note: 'text' },
  vertices: { person: { properties: ['name'] } },
  edges: { knows: { from: 'person', to: 'person', properties: ['note'] } },
  search: {
    people: { on: 'vertices', properties: ['name'] },
    links: { on: 'edges', properties: ['note'] },
  },
};

/** The documents that the graph should have, by none of our code. It scans, as `has` would ask the index. */
const EXPECTED = `
  def g = ConfiguredGraphFactory.open(input).traversal()
  try {
    [people: g.V().toList().findAll { it.property('name').present }.collectEntries { [org.janusgraph.util.encoding.LongEncoding.encode(it.id()), it.value('name')] },
     links: g.E().toList().findAll { it.property('note').present }.collectEntries { [it.id().toString(), it.value('note')] }]
  } finally { g.tx().rollback() }`;

interface Options {
  /** Where the indexer and the shield find OpenSearch. */
  searchUrl?: string;
  indexerFlags?: (string | number)[];
  durable?: boolean;
}

/** The launcher's servers with their agents, an indexer and a shield, on PostgreSQL. */
export async function startFollowedCluster(options: Options = {}) {
  const database = await startPostgres({ durable: options.durable });
  const cluster = await startJanusCluster({ gateways: 0, database });
  const { api } = cluster;
  const env = { ...engineEnv, GRAPHWARDEN_OPENSEARCH_URL: options.searchUrl ?? openSearchUrl };
  const engine = ['--engine', 'janusgraph'];
  const shield = new Part(['shield', '--port', await freePort(), '--metrics-port', 0], {
    ...env,
    DATABASE_URL: database.url,
  });
  const [indexer] = await Promise.all([
    cluster.addIndexer({ flags: [...engine, ...(options.indexerFlags ?? [])], env }),
    shield.start(),
  ]);
  const made: string[] = [];

  /** A graph with the indexes `people` and `links`, whose servers write them at `indexUrl`. */
  async function createGraph(prefix: string, indexUrl: string, { logged = true } = {}) {
    const name = `${prefix}_${randomBytes(3).toString('hex')}`;
    const params = cluster.graph(name);
    const config = { 'index.search.hostname': new URL(indexUrl).host, 'tx.log-tx': String(logged) };
    made.push(name);
    await api.createGraph({
      params,
      query: { timeout: '2m' },
      body: { schema: SCHEMA, config } as any,
    });
    const indexes = async () =>
      (await api.listIndexes({ params: cluster.params, query: { name } })).items;
    await until(`${name} has its indexes`, async () => (await indexes()).length === 2);
    const rows = await database.query(
      `SELECT name, definition -> 'engine' ->> 'index' AS index FROM search_indexes WHERE graph = $1`,
      [(await indexes())[0].graph.uid],
    );
    const stored: Record<string, string> = Object.fromEntries(
      rows.map((row) => [row.name, row.index]),
    );

    return {
      name,
      /** Each index's name in OpenSearch. */
      stored,
      indexes,
      index: (index = 'people') => api.getIndex({ params: { ...params, index } }),
      /** `deferred` is refused until the indexer has seen the servers use the shield. */
      async setMode(mode: 'direct' | 'deferred') {
        for (const index of Object.keys(stored))
          await until(`${name} is ${mode}`, () =>
            api.setIndexMode({ params: { ...params, index }, body: { mode } }),
          );
      },
      /** Each document that is missing, stale or orphaned, from reading the graph and OpenSearch. */
      async differences() {
        const expected = await groovy(0, EXPECTED, name);
        const found: string[] = [];
        for (const [index, field] of [
          ['people', 'name'],
          ['links', 'note'],
        ]) {
          await openSearch('POST', `/${stored[index]}/_refresh`);
          const { body } = await openSearch('POST', `/${stored[index]}/_search`, { size: 10_000 });
          const held = new Map<string, unknown>(
            body.hits.hits.map((hit) => [hit._id, hit._source[field]]),
          );
          for (const [id, value] of Object.entries(expected[index])) {
            if (held.get(id) !== value)
              found.push(`${index} ${held.has(id) ? 'stale' : 'missing'} ${id}`);
            held.delete(id);
          }
          for (const id of held.keys()) found.push(`${index} orphaned ${id}`);
        }
        return found;
      },
    };
  }

  return {
    cluster,
    indexer,
    shield,
    createGraph,
    /** The shield stops last, as a drop deletes the graph's indexes through it. */
    async stop() {
      await Promise.all([indexer, ...cluster.agents].map((part) => part.kill()));
      try {
        if (!shield.running) await shield.start();
        for (const name of made) await discardGraph(name);
      } finally {
        await shield.kill();
        await cluster.stop();
      }
    },
  };
}

export type FollowedCluster = Awaited<ReturnType<typeof startFollowedCluster>>;
export type FollowedGraph = Awaited<ReturnType<FollowedCluster['createGraph']>>;
