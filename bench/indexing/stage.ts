import { setMaxListeners } from 'node:events';
import pino from 'pino';
import { Pool } from 'undici';
import { startCluster } from '../../e2e/support/cluster.ts';
import { placeOpenSearch } from '../../e2e/support/opensearch.ts';
import { startPostgres } from '../../e2e/support/postgres.ts';
import { until } from '../../e2e/support/until.ts';
import { openSearchNode } from '../../scripts/engines/opensearch.mjs';
import { aliasName } from '../../server/search/opensearch/layout.ts';
import { OpenSearchBackend } from '../../server/search/opensearch/opensearch.ts';
import { Database } from '../../server/store/database.ts';
import { readIndex } from '../../server/store/index-work/catalog.ts';
import { meter } from '../processor.ts';

export const signal = new AbortController().signal;
setMaxListeners(0, signal);

/** OpenSearch, PostgreSQL, a coordinator, one built-in server and one indexer with its default settings. */
export async function startStage() {
  const { dir, ...ports } = await placeOpenSearch();
  const node = openSearchNode(dir, { ...ports, heap: '1g', quick: false });
  const abandon = () => void node.kill();
  process.prependOnceListener('exit', abandon);
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => process.exit(1));
  const [postgres] = await Promise.all([startPostgres({ durable: true }), node.start()]);
  const cluster = await startCluster({ servers: 0, database: postgres });
  const env = { GRAPHWARDEN_OPENSEARCH_URL: node.url };
  const [server, indexer] = await Promise.all([
    cluster.addServer({ env }),
    cluster.addIndexer({ env }),
  ]);
  const log = pino({ enabled: false });
  const sql = new Database({ url: postgres.url, log, statementMs: 600_000 });
  const backend = new OpenSearchBackend({ urls: [node.url], timeoutMs: 60_000 });
  const pool = new Pool(node.url);
  let graphs = 0;

  return {
    node,
    server,
    indexer,
    sql,
    backend,
    /** A new `deferred` graph, and its one index. */
    async createGraph() {
      const name = `g${++graphs}`;
      const properties = ['title', 'body', 'stock'];
      await cluster.api.createGraph({
        params: cluster.graph(name),
        body: {
          index: { backend: 'opensearch', mode: 'deferred' },
          schema: {
            properties: { title: 'text', body: 'text', stock: 'int' },
            vertices: { item: { id: 'string', properties } },
            search: { items: { on: 'vertices', properties } },
          },
        },
      });
      const [{ id }] = await sql.query<{ id: string }>(
        'SELECT id FROM search_indexes ORDER BY "createdAt" DESC LIMIT 1',
      );
      await until('the index is ready', async () => (await readIndex(sql, id))?.phase === 'ready');
      return { name, index: (await readIndex(sql, id))! };
    },
    /** One `_bulk` of ready-made lines, asking for no more than whether any failed. */
    async plainBulk(uid: string, lines: Buffer | string) {
      const { body } = await pool.request({
        method: 'POST',
        path: `/${aliasName(uid)}/_bulk?filter_path=errors`,
        headers: { 'content-type': 'application/x-ndjson' },
        body: lines,
      });
      const answer = await body.text();
      if (answer !== '{"errors":false}') throw new Error(`A plain bulk failed: ${answer}`);
    },
    meterProcessors() {
      return meter({ OpenSearch: node.pid()!, PostgreSQL: postgres.pid(), indexer: indexer.pid! });
    },
    async stop() {
      await Promise.all([sql.close(), backend.close(), pool.close()]);
      await Promise.all([cluster.stop(), node.kill()]);
      process.off('exit', abandon);
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
