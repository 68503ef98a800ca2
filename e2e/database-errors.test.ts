import pg from 'pg';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Database, DatabaseAwayError } from '../server/store/database.ts';
import { prismaOn } from '../server/store/prisma.ts';
import { startCluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { startProxy } from './support/proxy.ts';

describe.skipIf(!hasPostgres)('a statement that fails', () => {
  let postgres: Postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres.stop());

  function open(url = postgres.url, statementMs?: number) {
    const database = new Database({ url, log: pino({ enabled: false }), statementMs });
    onTestFinished(() => database.close());
    return database;
  }
  const isAway = (call: Promise<unknown>) =>
    call.then(
      () => 'it did not fail',
      (error: unknown) => error instanceof DatabaseAwayError,
    );
  /** The three ways to the database, each reading `secrets`. */
  const ways = (database: Database) => [
    () => database.query('SELECT FROM secrets'),
    () => database.transaction((sql) => sql.query('SELECT FROM secrets')),
    () => prismaOn(database)((prisma) => prisma.secret.findMany()),
  ];

  test.each([
    ...['08006', '53100', '53300', '57014', '57P01', '57P03', '25006'].map(
      (code) => [code, true] as const,
    ),
    ...['08P01', '22012', '23505', '42P01', 'XX000'].map((code) => [code, false] as const),
  ])('with %s means that the database is unavailable: %s', async (code, away) => {
    await postgres.query(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN RAISE SQLSTATE '${code}'; END $$;
      CREATE TRIGGER fail BEFORE DELETE ON secrets EXECUTE FUNCTION fail()`);
    onTestFinished(async () => void (await postgres.query('DROP FUNCTION fail CASCADE')));
    const database = open();
    expect([
      await isAway(database.query('DELETE FROM secrets')),
      await isAway(database.transaction((sql) => sql.query('DELETE FROM secrets'))),
      await isAway(prismaOn(database)((prisma) => prisma.secret.deleteMany())),
    ]).toEqual([away, away, away]);
  });

  test('by a bug of the caller is not the database being unavailable', async () => {
    const database = open();
    expect(await isAway(database.query('SELECT $1::json', [{ big: 1n }]))).toBe(false);
    expect(await isAway(database.query('SELECT $1::int', [1, 2]))).toBe(false);
    expect(await isAway(prismaOn(database)(() => Promise.reject(new TypeError())))).toBe(false);
    expect(await database.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });

  test('right after the server has said farewell is', async () => {
    const database = open();
    const emit = vi.spyOn(pg.Client.prototype, 'emit');
    onTestFinished(() => emit.mockRestore());
    const farewell = vi.waitUntil(() => emit.mock.calls.some(([event]) => event === 'error'), {
      timeout: 20_000,
      interval: 1,
    });
    const work = database.transaction(async (sql) => {
      const [{ pid }] = await sql.query('SELECT pg_backend_pid() AS pid');
      const ending = postgres.query('SELECT pg_terminate_backend($1)', [pid]);
      await farewell;
      await Promise.all([sql.query('SELECT'), ending]);
    });
    expect(await isAway(work)).toBe(true);
  });

  test.each(['cut', 'refused', 'silent'])('on a connection that is %s is', async (fault) => {
    const proxy = await startProxy(postgres.url);
    onTestFinished(proxy.stop);
    const database = open(proxy.url, 1500);
    for (const way of ways(database)) {
      proxy.heal();
      await expect.poll(() => way().then(() => true)).toBe(true);
      if (fault === 'cut') proxy.bar('secrets');
      else if (fault === 'refused') proxy.refuse();
      else proxy.silence();
      expect(await isAway(way())).toBe(true);
    }
  });

  test('by a missing column is answered with 500, and logged with its cause', async () => {
    const cluster = await startCluster({ database: { ...postgres, async stop() {} }, servers: 0 });
    onTestFinished(() => cluster.stop());
    const [coordinator] = cluster.coordinators;
    await postgres.query('ALTER TABLE events RENAME message TO words');
    expect((await http('GET', `${coordinator.url}/api/v1/events`)).status).toBe(500);
    await expect.poll(() => coordinator.output).toMatch(/events\.message.*a request failed/);
  });
});
