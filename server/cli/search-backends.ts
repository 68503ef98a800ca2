import type { Log } from '../runtime/log.ts';
import type { SearchBackend } from '../search/backend.ts';
import { OpenSearchBackend } from '../search/opensearch/opensearch.ts';
import { PostgresBackend } from '../search/postgres/postgres.ts';
import { Database } from '../store/database.ts';
import { openSearchSettings } from './opensearch-settings.ts';
import { databaseUrl } from './options.ts';

interface SearchBackends {
  backends: { postgres: SearchBackend; opensearch?: SearchBackend };
  close(): Promise<void>;
}

/**
 * PostgreSQL is always there, and OpenSearch when its address is set. They get connections of their own, at
 * their first use: an index that hangs must not take those of graphs and the queue.
 */
export function connectSearch(log: Log, connections: number): SearchBackends {
  const settings = openSearchSettings(process.env);
  const database = new Database({ url: databaseUrl(), log, connections });
  const backends = {
    postgres: new PostgresBackend(database),
    ...(settings && { opensearch: new OpenSearchBackend(settings) }),
  };
  return {
    backends,
    async close(): Promise<void> {
      await Promise.all(Object.values(backends).map((backend) => backend.close()));
      await database.close();
    },
  };
}
