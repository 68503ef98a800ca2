import type { Log } from '../runtime/log.ts';
import { Database } from '../store/database.ts';
import { databaseUrl } from './options.ts';
import { openSearchBackends } from './search-backends.ts';
import type { SearchBackends } from './search-backends.ts';

/** The backends, with connections of their own: an index that hangs must not take those of graphs and the queue. */
export function connectSearch(log: Log, connections: number): SearchBackends {
  const database = new Database({ url: databaseUrl(), log, connections });
  const search = openSearchBackends(database);
  return { backends: search.backends, close: () => search.close().then(() => database.close()) };
}
