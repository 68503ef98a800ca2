import { join } from 'node:path';
import { StartError } from '../../runtime/errors.ts';
import { createLog } from '../../runtime/log.ts';
import { Database, DatabaseAwayError } from '../../store/database.ts';
import { patiently } from '../../store/open.ts';
import { databaseUrl } from '../options.ts';

/** Runs `use` on DATABASE_URL, or else on the embedded database in `dataDir`. It migrates nothing. */
export async function withDatabase<T>(
  dataDir: string,
  use: (database: Database) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const { url, stopped } = process.env.DATABASE_URL
    ? { url: databaseUrl(), stopped: Promise.resolve() }
    : await import('../../store/embedded/embedded.ts').then(({ reachEmbeddedDatabase }) =>
        reachEmbeddedDatabase(join(dataDir, 'database'), stop.signal),
      );
  const database = new Database({ url, log: createLog('database'), statementMs: 600_000 });
  try {
    await patiently(() => database.query('SELECT'), stop.signal);
    return await use(database);
  } catch (error) {
    throw error instanceof DatabaseAwayError ? new StartError(error.message) : error;
  } finally {
    await database.close();
    stop.abort();
    await stopped;
  }
}
