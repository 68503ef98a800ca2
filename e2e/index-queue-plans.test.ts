import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Database, Sql } from '../server/store/database.ts';
import { findWork, readProgress } from '../server/store/index-work/backlog.ts';
import { claimWork } from '../server/store/index-work/claim.ts';
import { queueWrites } from '../server/store/index-work/enqueue.ts';
import { dueIndexes } from '../server/store/index-work/indexers.ts';
import { acknowledge, stillHeld } from '../server/store/index-work/settle.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';

const BATCH = 10;
const TERMS = { limit: BATCH, leaseMs: 60_000, recheckMs: 0 };
const id = randomUUID();
let storage: TestDatabase;
let database: Database;

beforeAll(async () => {
  storage = await startDatabase();
  database = await openDatabase(
    { url: storage.url, log: pino({ enabled: false }) },
    new AbortController().signal,
  );
  await database.query(
    `INSERT INTO search_indexes (id, cluster, graph, name, definition, backend, mode, phase)
     VALUES ($1, 'local', $1, 'index', '{}', 'postgres', 'direct', 'ready')`,
    [id],
  );
});
afterAll(async () => {
  await database.close();
  await storage.stop();
});

const fill = () =>
  database.query(
    `INSERT INTO index_work (index, element, state, token)
     SELECT $1, 'S' || n, 0, nextval('index_tokens') FROM generate_series(1, 20000) n`,
    [id],
  );

/** The most rows that any step of a plan went through. */
function rowsRead(plan: any): number {
  const own = (plan['Actual Rows'] + (plan['Rows Removed by Filter'] ?? 0)) * plan['Actual Loops'];
  return Math.max(own, ...(plan.Plans ?? []).map(rowsRead));
}

/** Runs each statement twice: first to look at its plan, and that run is rolled back. */
const checked: Sql = {
  async query(text, values) {
    await database.transaction(async (sql) => {
      await sql.query('SAVEPOINT before');
      const [row] = await sql.query<any>(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
      await sql.query('ROLLBACK TO before');
      const [{ Plan: plan }] = row['QUERY PLAN'];
      expect(rowsRead(plan), text).toBeLessThanOrEqual(3 * BATCH);
      // A scan that tests a later column of an index reads all of it, and shows no rows for that.
      if (text.includes('unnest'))
        expect(JSON.stringify(plan)).not.toContain('index_work_in_order');
    });
    return database.query(text, values);
  },
};

test.each([
  ['none', fill],
  ['those of a backlog', () => database.query('VACUUM ANALYZE index_work')],
  [
    'those of an empty queue',
    async () => {
      await database.query('DELETE FROM index_work');
      await database.query('VACUUM ANALYZE index_work');
      await fill();
    },
  ],
])('a batch reads only its own rows when the statistics are %s', async (_, prepare) => {
  await prepare();
  const claim = (await claimWork(checked, id, TERMS))!;
  const next = (await claimWork(checked, id, { ...TERMS, after: claim.spans![0] }))!;
  expect(await acknowledge(checked, { ...next, spans: undefined })).toBe(BATCH);
  expect(await stillHeld(checked, claim)).toHaveLength(BATCH);
  expect(await findWork(checked, id, claim.elements)).toHaveLength(BATCH);
  expect(await acknowledge(checked, claim)).toBe(BATCH);
  expect(await readProgress(checked, id)).toMatchObject({ hasDeadLetters: false });
  expect(await dueIndexes(checked, 'local', ['postgres'], 0)).toMatchObject([
    { duties: ['drain'] },
  ]);
});

/** A queue of these elements alone, in this order. Those in capitals are background work. */
async function queueOf(elements: string) {
  await database.query('DELETE FROM index_work');
  await database.query(
    `INSERT INTO index_work (index, element, state, token)
     SELECT $1, element, (element <> lower(element))::int, nextval('index_tokens') FROM unnest($2::text[]) element`,
    [id, [...elements]],
  );
}

const take = async (terms: object) => (await claimWork(database, id, { ...TERMS, ...terms }))!;
const names = (elements: string[]) => elements.toSorted().join('');

test('a claim that goes on from another still takes writes first', async () => {
  await queueOf('AbCDE');
  const first = await take({ limit: 2, leaseMs: 0 });
  expect(names(first.elements)).toBe('Ab');
  expect(names((await take({ limit: 3, after: first.spans!.at(-1) })).elements)).toBe('CDb');
  expect(names((await take({})).elements)).toBe('AE');
});

test("acknowledging by spans removes no row that has changed or is another claim's", async () => {
  await queueOf('abcDEF');
  const [, other] = [await take({ limit: 1 }), await take({ limit: 1 })];
  await database.query(
    `UPDATE index_work SET "heldUntil" = NULL, claim = NULL WHERE element = 'a'`,
  );
  const claim = await take({});
  expect([other.elements, names(claim.elements)]).toEqual([['b'], 'DEFac']);
  await queueWrites(database, [id, id], ['c', 'E']);

  expect(await acknowledge(database, claim)).toBe(4);
  expect(await stillHeld(database, claim)).toEqual(['E']);
  expect(await acknowledge(database, { ...claim, elements: ['E'], spans: undefined })).toBe(1);
  expect(names((await take({})).elements)).toBe('Ec');
  expect(await stillHeld(database, other)).toEqual(['b']);
});
