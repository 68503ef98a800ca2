import { expect, onTestFinished } from 'vitest';
import { graphOn } from './builtin.ts';
import { CHURNED_SCHEMA, startChurn } from './churn.ts';
import { startCluster } from './cluster.ts';
import { startGate } from './gate.ts';
import { pass, startHttpProxy } from './http-proxy.ts';
import { http } from './http.ts';
import { startPostgres } from './postgres.ts';
import { until } from './until.ts';

const INDEXER = ['--lease', '2s', '--batch', 100, '--poll', '50ms', '--connections', 4];

type Documents = Record<string, Record<string, unknown[]>>;

/**
 * Two servers and two indexers on PostgreSQL, whose backend is the OpenSearch at `openSearchUrl`, behind a
 * proxy, or else PostgreSQL. The first indexer's writes can be stopped on their way.
 */
export async function startIndexRig(openSearchUrl?: string) {
  const postgres = await startPostgres();
  const proxy = openSearchUrl ? await startHttpProxy(openSearchUrl) : undefined;
  const gate = await startGate(proxy?.url ?? postgres.url);
  const reaching = (url?: string): Record<string, string> =>
    url ? { GRAPHWARDEN_OPENSEARCH_URL: url, GRAPHWARDEN_OPENSEARCH_TIMEOUT: '1s' } : {};
  const cluster = await startCluster({ servers: 0, database: postgres });
  const server = { flags: ['--index-wait', '500ms'], env: reaching(proxy?.url) };
  const [gated, other] = await Promise.all([
    cluster.addIndexer({
      flags: INDEXER,
      env: proxy ? reaching(gate.url) : { DATABASE_URL: gate.url },
    }),
    cluster.addIndexer({ flags: INDEXER, env: reaching(proxy?.url) }),
    cluster.addServer(server),
    cluster.addServer(server),
  ]);

  /** What the backend holds, read without any of the product's code. */
  async function stored(uid: string, backend: string): Promise<Documents> {
    let documents: any[];
    if (backend === 'opensearch') {
      const address = `${openSearchUrl}/graphwarden-${uid}`;
      await http('POST', `${address}/_refresh`);
      const { body } = await http('GET', `${address}/_search?size=10000`);
      documents = body.hits.hits.map((hit: any) => ({ ...hit._source, id: hit._id }));
    } else {
      const held =
        'SELECT document FROM search_documents WHERE index = $1 AND document IS NOT NULL';
      documents = (await postgres.query(held, [uid])).map((row) => JSON.parse(row.document));
    }
    return Object.fromEntries(documents.map(({ id, ...fields }) => [id, fields]));
  }

  let graphs = 0;
  /** A new graph, with writers at work on it until the test stops them. */
  async function churnedGraph({
    mode = 'deferred' as 'deferred' | 'direct',
    backend = (proxy ? 'opensearch' : 'postgres') as 'opensearch' | 'postgres',
  } = {}) {
    const name = `g${++graphs}`;
    const params = cluster.graph(name);
    const body = { schema: structuredClone(CHURNED_SCHEMA) as any, index: { backend, mode } };
    const { uid } = await cluster.api.createGraph({ params, body });
    const indexes = () =>
      postgres.query(
        `SELECT i.*, (SELECT count(*)::int FROM index_work WHERE index = i.id AND state < 2) AS backlog,
                ARRAY(SELECT element FROM index_work WHERE index = i.id AND state = 3) AS dead
         FROM search_indexes i WHERE graph = $1 AND "droppedAt" IS NULL`,
        [uid],
      );
    const drained = () =>
      until('the backlog is empty', async () => {
        const all = await indexes();
        if (all.every(({ phase, backlog }) => phase === 'ready' && !backlog)) return all;
        throw new Error(JSON.stringify(all));
      });
    await drained();
    const running = () => cluster.servers.filter((one) => one.running);
    const churn = startChurn(() => running().map((one) => graphOn(one, name)));
    onTestFinished(() => churn.stop(/./));
    await churn.more();

    async function wanted({ on, properties }: { on: string; properties: string[] }) {
      const documents: Documents = {};
      for (const row of await postgres.query(`SELECT * FROM data_${on} WHERE graph = $1`, [uid]))
        properties.forEach((property, place) => {
          if (property in row.properties)
            (documents[row.id] ??= {})[`f${place}`] = [row.properties[property]];
        });
      return documents;
    }
    const index = async (named = 'people') => (await indexes()).find((one) => one.name === named);

    return {
      ...graphOn(cluster.servers[0], name),
      params,
      churn,
      index,
      drained,
      documents: async () => stored((await index()).id, backend),
      /** Stops the writers, and compares once, at the moment when nothing is queued any more. */
      async expectIndexEqualsGraph(allowed?: RegExp) {
        await churn.stop(allowed);
        const all = await drained();
        expect(all).toHaveLength(2);
        for (const { id, name, definition, dead } of all) {
          const documents = await wanted(definition);
          expect(await stored(id, backend), name).toEqual(documents);
          expect(dead).toEqual([]);
          if (name === 'people') expect(documents).not.toEqual({});
        }
      },
    };
  }

  return {
    postgres,
    cluster,
    proxy: proxy!,
    gated,
    other,
    churnedGraph,
    /** Stops the gated indexer's next write that names `element`. */
    holdWrite: (element: string) =>
      gate.hold(proxy ? '"version_type"' : 'INSERT INTO search_documents', element),
    /** Whether the backend holds anything of an index. */
    async holds(uid: string) {
      if (proxy) return (await http('GET', `${openSearchUrl}/_cat/indices`)).body.includes(uid);
      const rows = await postgres.query(
        `SELECT FROM search_documents WHERE index = $1
         UNION ALL SELECT FROM search_collections WHERE uid = $1`,
        [uid],
      );
      return rows.length > 0;
    },
    /** Undoes what a failed test may have left. */
    async heal() {
      if (proxy) proxy.rule = pass;
      for (const part of [gated, other, ...cluster.servers])
        if (part.running) part.thaw();
        else await part.start();
    },
    async stop() {
      await cluster.stop();
      await Promise.all([gate.stop(), proxy?.stop()]);
    },
  };
}

export type IndexRig = Awaited<ReturnType<typeof startIndexRig>>;
export type ChurnedGraph = Awaited<ReturnType<IndexRig['churnedGraph']>>;
