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

/** Repeats a step of a part's start for a while, as the database may be starting or failing over too. */
export async function patiently<T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let failures = 1; ; failures++) {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof DatabaseAwayError)) throw error;
      // One silent connection can use up all the time, so a second try always follows.
      const late = failures > 1 && performance.now() > deadline;
      if (late || signal.aborted || MISTAKE.test(String(codeOf(error.cause))))
        throw new StartError(`${messageOf(error)}. Check DATABASE_URL.`);
      await pause(backoffMs(RETRY, failures), signal);
    }
  }
}

/** Connects and migrates. */
export async function openDatabase(
  options: DatabaseOptions,
  signal: AbortSignal,
): Promise<Database> {
  const database = new Database(options);
  try {
    await patiently(() => migrate(database), signal);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
