import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PostgresBackend } from '../server/search/postgres/postgres.ts';
import type { Database } from '../server/store/database.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';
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
