import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { readDeferralFacts } from '../server/store/index-work/deferrals.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase, usesPostgres } from './support/database.ts';

test('the embedded database, on which nothing may be deferred, is told from PostgreSQL', async () => {
  const storage = await startDatabase();
  const sql = await openDatabase(
    { url: storage.url, log: pino({ enabled: false }) },
    new AbortController().signal,
  );
  onTestFinished(() => sql.close().then(storage.stop));
  const { embedded } = await readDeferralFacts(sql, 'local');
  expect(embedded).toBe(!usesPostgres);
});
