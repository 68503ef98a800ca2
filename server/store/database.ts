import pg from 'pg';
import { codeOf, messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';

export interface Sql {
  query<Row = unknown>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}

/** A frozen process must not keep its locks for ever. */
export const IDLE_IN_TRANSACTION_MS = 15_000;
export const BEGIN = `BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS}`;

/** A condition that lets its statement commit without waiting for the disk. The next commit that waits takes it along. */
export const UNFLUSHED = `(SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL`;

export interface DatabaseOptions {
  url: string;
  log: Log;
  connections?: number;
  /** The deadline of each statement. */
  statementMs?: number;
}

/** The database cannot serve now. If it gave no answer, a write may or may not have been committed. */
export class DatabaseAwayError extends Error {
  constructor(cause: unknown) {
    super(`The database is unavailable: ${messageOf(cause)}`, { cause });
  }
}

/**
 * A connection failure, a login or database that is not there, exhausted resources, a shutdown or a
 * cancellation, a standby, a session that timed out, and a failing disk.
 */
const AWAY = /^(08|28|3D|53|57|25006|25P0[34]|58030)/;

/** The server's farewell breaks a connection some time before its socket closes. */
const failed = new WeakSet<pg.ClientBase>();

function isAway(error: unknown, client: pg.PoolClient): boolean {
  if (!(error instanceof pg.DatabaseError))
    return (
      failed.has(client) ||
      client.connection.stream.destroyed ||
      messageOf(error) === 'Query read timeout'
    );
  // From PostgreSQL, which names a routine, this is a malformed call. A pooler gives it for all its failures.
  if (error.code === '08P01') return error.routine === undefined;
  return AWAY.test(String(codeOf(error)));
}

async function run(client: pg.PoolClient, query: pg.QueryConfig): Promise<pg.QueryResult> {
  try {
    return await client.query(query);
  } catch (error) {
    throw isAway(error, client) ? new DatabaseAwayError(error) : error;
  }
}

async function connect(pool: pg.Pool): Promise<pg.PoolClient> {
  try {
    return await pool.connect();
  } catch (error) {
    throw new DatabaseAwayError(error);
  }
}

/** Prisma's statements go through `query` too, so they fail as all others do. */
class Pool extends pg.Pool {
  override query = (async (query: pg.QueryConfig) => {
    const client = await connect(this);
    const result = await run(client, query).catch((error: unknown) => {
      client.release(true);
      throw error;
    });
    client.release();
    return result;
  }) as pg.Pool['query'];
}

/**
 * A pool of connections. The embedded database has one session, and a pooler gives each transaction any of
 * its own. So nothing here relies on session state, named statements included, and a transaction must wait
 * on nothing but its own statements.
 */
export class Database implements Sql {
  readonly pool: pg.Pool;
  readonly url: string;

  constructor({ url, log, connections = 8, statementMs = 30_000 }: DatabaseOptions) {
    this.url = url;
    this.pool = new Pool({
      connectionString: url,
      application_name: 'graphwarden',
      max: connections,
      connectionTimeoutMillis: Math.min(statementMs, 10_000),
      query_timeout: statementMs,
      keepAlive: true,
    });
    // The pool discards a broken connection; a statement that was using it fails by itself.
    this.pool.on('error', (error) => log.debug(`a database connection ended: ${messageOf(error)}`));
    this.pool.on('connect', (client) => client.on('error', () => failed.add(client)));
  }

  async query<Row = unknown>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    return (await this.pool.query({ text, values: [...values] })).rows as Row[];
  }

  /** Commits when `work` returns, and rolls back when it throws or `keep` refuses its result. */
  async transaction<T>(
    work: (sql: Sql) => Promise<T>,
    keep: (result: T) => boolean = () => true,
  ): Promise<T> {
    const client = await connect(this.pool);
    const sql: Sql = {
      query: async <Row>(text: string, values: readonly unknown[] = []) =>
        (await run(client, { text, values: [...values] })).rows as Row[],
    };
    let broken = false;
    try {
      await sql.query(BEGIN);
      const result = await work(sql);
      await sql.query(keep(result) ? 'COMMIT' : 'ROLLBACK');
      return result;
    } catch (error) {
      broken =
        error instanceof DatabaseAwayError ||
        (await sql.query('ROLLBACK').then(
          () => false,
          () => true,
        ));
      throw error;
    } finally {
      client.release(broken);
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
