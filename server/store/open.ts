import { backoffMs } from '../runtime/backoff.ts';
import { codeOf, messageOf, StartError } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import { Database, DatabaseAwayError } from './database.ts';
import type { DatabaseOptions } from './database.ts';
import { migrate } from './migrate.ts';

const RETRY = { firstMs: 100, maxMs: 2000 };
const PATIENCE_MS = 20_000;

/** A wrong login or database name, which waiting does not cure. */
const MISTAKE = /^(28|3D)/;

/** Connects and migrates, with some patience for a database that is starting too. */
export async function openDatabase(
  options: DatabaseOptions,
  signal: AbortSignal,
): Promise<Database> {
  const database = new Database(options);
  const deadline = performance.now() + PATIENCE_MS;
  for (let failures = 1; ; failures++) {
    try {
      await migrate(database);
      return database;
    } catch (error) {
      const away = error instanceof DatabaseAwayError;
      const mistake = away && MISTAKE.test(String(codeOf(error.cause)));
      if (!away || mistake || signal.aborted || performance.now() > deadline) {
        await database.close();
        throw away ? new StartError(`${messageOf(error)}. Check DATABASE_URL.`) : error;
      }
      await pause(backoffMs(RETRY, failures), signal);
    }
  }
}
