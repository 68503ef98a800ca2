import { spawn } from 'node:child_process';
import { once } from 'node:events';
import pg from 'pg';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Database } from '../server/store/database.ts';
import { startEmbedded } from './support/database.ts';
import { root } from './support/scratch.ts';

let database: Awaited<ReturnType<typeof startEmbedded>>;
beforeAll(async () => {
  database = await startEmbedded();
  await database.query('CREATE TABLE notes (note text PRIMARY KEY)');
});
afterAll(() => database.stop());

test('clients that mix transactions, errors and large statements each get their own answers', async () => {
  const pool = new pg.Pool({ connectionString: database.url, max: 8 });
  await Promise.all(
    Array.from({ length: 8 }, async (_, worker) => {
      const client = await pool.connect();
      const size = worker === 7 ? 300_000 : worker;
      for (let round = 0; round < 40; round++) {
        if (worker < 3) await client.query('BEGIN');
        const { rows } = await client.query(
          `SELECT ${worker} AS worker, length($1::text) AS size`,
          ['x'.repeat(size)],
        );
        expect(rows).toEqual([{ worker, size }]);
        if (worker % 2)
          await expect(client.query('SELECT 1 / $1::int', [0])).rejects.toThrow('division by zero');
        if (worker < 3) await client.query('COMMIT');
      }
      client.release();
    }),
  );
  await pool.end();
});

test('a statement runs once on any connection, whatever became of the session', async () => {
  const sql = new Database({ url: database.url, log: pino({ enabled: false }) });
  const add = (place: number) => sql.query('INSERT INTO notes VALUES ($1)', [`once ${place}`]);
  await add(0);
  await database.query('DEALLOCATE ALL');
  await Promise.all([1, 2, 3, 4].map(add));
  expect(await sql.query(`DELETE FROM notes WHERE note ^@ 'once' RETURNING note`)).toHaveLength(5);
  await sql.close();
});

test('a transaction sets no idle timeout, which would hang the engine', async () => {
  const sql = new Database({ url: database.url, log: pino({ enabled: false }) });
  expect(
    await sql.transaction((one) => one.query('SHOW idle_in_transaction_session_timeout')),
  ).toEqual([{ idle_in_transaction_session_timeout: '0' }]);
  await sql.close();
});

test('a client killed inside a transaction is rolled back, and the others go on', async () => {
  const script = `
    const client = new (require('pg').Client)(process.argv[1]);
    client.connect().then(() => client.query("BEGIN; INSERT INTO notes VALUES ('lost')")).then(() => console.log('in'));`;
  const client = spawn(process.execPath, ['--input-type=commonjs', '-e', script, database.url], {
    cwd: root,
  });
  await once(client.stdout, 'data');
  const waiting = database.query(`SELECT note FROM notes WHERE note = 'lost'`);
  client.kill('SIGKILL');
  expect(await waiting).toEqual([]);
});

test('a commit outlives kill -9, and the address stays the same', async () => {
  await database.query('INSERT INTO notes VALUES ($1)', ['kept']);
  await database.part.kill();
  await database.part.start();
  expect(database.part.url).toBe(database.url);
  expect(await database.query('SELECT note FROM notes')).toEqual([{ note: 'kept' }]);
});
