import pg from 'pg';
import { codeOf, messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import { Hosts } from '../runtime/postgres/hosts.ts';
import type { Way } from '../runtime/postgres/hosts.ts';

export interface Sql {
  query<Row = unknown>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  run(statement: pg.QueryConfig): Promise<pg.QueryResult>;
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

/**
 * A pool of connections. The embedded database has one session, and a pooler gives each transaction any of
 * its own. So nothing here relies on session state, named statements included, and a transaction must wait
 * on nothing but its own statements.
 */
export class Database implements Sql {
  readonly url: string;
  readonly connections: number;
  readonly #hosts: Hosts;
  readonly #pools = new Map<Way, pg.Pool>();

  constructor({ url, log, connections = 8, statementMs = 30_000 }: DatabaseOptions) {
    this.url = url;
    this.connections = connections;
    this.#hosts = new Hosts(url, {
      application_name: 'graphwarden',
      connectionTimeoutMillis: Math.min(statementMs, 10_000),
      query_timeout: statementMs,
    });
    for (const way of this.#hosts.ways) {
      const onConnect = (client: pg.ClientBase): Promise<void> =>
        way.onConnect(client.on('error', () => failed.add(client)));
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it, which its types do not say.
      const pool = new pg.Pool({ ...way, max: connections, onConnect });
      // The pool discards a broken connection; a statement that was using it fails by itself.
      pool.on('error', (error) => log.debug(`a database connection ended: ${messageOf(error)}`));
      this.#pools.set(way, pool);
    }
  }

  async #connect(): Promise<pg.PoolClient> {
    try {
      return await this.#hosts.reach((way) => (this.#pools.get(way) as pg.Pool).connect());
    } catch (error) {
      throw new DatabaseAwayError(error);
    }
  }

  async query<Row = unknown>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    const client = await this.#connect();
    const { rows } = await run(client, { text, values: [...values] }).catch((error: unknown) => {
      client.release(true);
      throw error;
    });
    client.release();
    return rows as Row[];
  }

  /** Commits when `work` returns, and rolls back when it throws or `keep` refuses its result. */
  async transaction<T>(
    work: (sql: Transaction) => Promise<T>,
    keep: (result: T) => boolean = () => true,
  ): Promise<T> {
    const client = await this.#connect();
    const sql: Transaction = {
      run: (statement) => run(client, statement),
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

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.end()));
  }
}
