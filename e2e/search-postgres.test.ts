import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { PostgresBackend } from '../server/search/postgres/postgres.ts';
import { shedDeadTerms } from '../server/search/postgres/rebuild.ts';
import type { Database } from '../server/store/database.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase, usesPostgres } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';
import { hasPooler, startPooler } from './support/pooler.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { newShape, signal, testSearchContract, titled } from './support/search-contract.ts';

let server: TestDatabase;
let database: Database;
beforeAll(async () => {
  server = await startDatabase();
  database = await openDatabase({ url: server.url, log: pino({ enabled: false }) }, signal);
});
afterAll(async () => {
  await database?.close();
  await server?.stop();
});

describe('the contract', () => testSearchContract(() => new PostgresBackend(database)));

test('a document with more words than PostgreSQL can index is dead by itself', async () => {
  const [backend, index] = [new PostgresBackend(database), newShape()];
  await backend.create(index, signal);
  const huge = Array.from({ length: 20_000 }, () => randomUUID()).join(' ');
  const changes = ['a', huge, 'c'].map((text, n) => ({
    id: String(n),
    version: 1,
    document: titled(text),
  }));
  expect(await backend.write(index, changes, signal)).toEqual([
    { result: 'done' },
    { result: 'dead', reason: expect.stringContaining('too long for tsvector') },
    { result: 'done' },
  ]);
});

test('old tombstones are cleared away, and a drop leaves no row', async () => {
  const [backend, index] = [new PostgresBackend(database), newShape()];
  const remove = (id: string) => backend.write(index, [{ id, version: 1, document: null }], signal);
  const rows = () =>
    database.query('SELECT id FROM search_documents WHERE index = $1 ORDER BY id', [index.uid]);
  await backend.create(index, signal);
  await remove('old');
  await remove('recent');
  await database.query(
    `UPDATE search_documents SET "deletedAt" = now() - interval '6 minutes' WHERE id = 'old'`,
  );
  await remove('new');
  expect(await rows()).toEqual([{ id: 'new' }, { id: 'recent' }]);
  await backend.drop(index.uid, signal);
  expect(await rows()).toEqual([]);
});

/** An index with one document, beside one with 10,000 terms that has been dropped. */
async function leaveDeadTerms(on: Database) {
  const [backend, kept, dropped] = [new PostgresBackend(on), newShape(), newShape()];
  const many = Array.from({ length: 2000 }, () => randomUUID());
  for (const [index, titles] of [
    [kept, ['fox']],
    [dropped, many],
  ] as const) {
    await backend.create(index, signal);
    const changes = titles.map((id) => ({ id, version: 1, document: titled(id) }));
    await backend.write(index, changes, signal);
  }
  await backend.drop(dropped.uid, signal);
  await on.query('VACUUM search_documents');
}

test.skipIf(!hasPostgres)(
  'the terms of a dropped index are shed, once, and no lock stays, also behind a pooler',
  async () => {
    const postgres = await startPostgres();
    const front = hasPooler ? await startPooler(postgres) : postgres;
    onTestFinished(() => front.stop());
    await postgres.query("ALTER SYSTEM SET autovacuum = 'off'");
    await postgres.query('SELECT pg_reload_conf()');
    const own = await openDatabase({ url: postgres.url, log: pino({ enabled: false }) }, signal);
    await leaveDeadTerms(own).finally(() => own.close());
    const indexes = () =>
      postgres.query(
        `SELECT pg_relation_size(indexrelid) < 100000 AS small, indisvalid AS valid FROM pg_index
       WHERE indexrelid::regclass::text LIKE 'search_documents_terms%'`,
      );
    expect(await indexes()).toEqual([{ small: false, valid: true }]);

    // A build that fails leaves an invalid index, as a rebuild that is interrupted does.
    const failing = `CREATE INDEX CONCURRENTLY search_documents_terms_idx_ccnew
    ON search_documents ((1 / (version - 1)))`;
    await expect(postgres.query(failing)).rejects.toThrow('division by zero');
    const both = await Promise.all([1, 2].map(() => shedDeadTerms(front.url, signal)));
    expect(both.sort()).toEqual([false, true]);
    await expect
      .poll(() => postgres.query(`SELECT FROM pg_locks WHERE locktype = 'advisory'`))
      .toEqual([]);
    expect(await indexes()).toEqual([{ small: true, valid: true }]);
    expect(await shedDeadTerms(front.url, signal)).toBe(false);
  },
);

test.skipIf(usesPostgres)('the embedded database is not held up by a rebuild', async () => {
  await leaveDeadTerms(database);
  expect(await shedDeadTerms(server.url, signal)).toBe(false);
});
