import { createHash } from 'node:crypto';
import pg from 'pg';
import { codeOf, messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';

export interface QueryOptions {
  /** Spares later runs the planning. Only for a statement whose best plan is the same at any size of its tables. */
  keepPlan?: boolean;
}

export interface Sql {
  query<Row = unknown>(
    text: string,
    values?: readonly unknown[],
    options?: QueryOptions,
  ): Promise<Row[]>;
}

/** A condition that lets its statement commit without waiting for the disk. The next commit that waits takes it along. */
export const UNFLUSHED = `(SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL`;

export interface DatabaseOptions {
  url: string;
  log: Log;
  connections?: number;
  /** The deadline of each statement. */
  statementMs?: number;
}

/** The database gave no answer, so a write may or may not have been committed. */
export class DatabaseAwayError extends Error {
  constructor(cause: unknown) {
    super(`The database is unavailable: ${messageOf(cause)}`, { cause });
  }
}

/** Connection failures, exhausted resources, shutdowns, and a database or login that is not there. */
const AWAY = /^(08|28|3D|53|57P|25006|25P03)/;

/** A named statement is unknown, or known already. Nothing has run. */
const SESSION_IS_SHARED = /^(26000|42P05)$/;
const MOST_KEPT_PLANS = 100;

function classify(error: unknown): unknown {
  const answered = error instanceof pg.DatabaseError && !AWAY.test(String(codeOf(error)));
  return answered ? error : new DatabaseAwayError(error);
}

async function run<Row>(
  on: pg.Pool | pg.PoolClient,
  text: string,
  values?: readonly unknown[],
  name?: string,
): Promise<Row[]> {
  try {
    return (await on.query({ text, values: values && [...values], name })).rows as Row[];
  } catch (error) {
    throw classify(error);
  }
}

/**
 * A pool of connections. The embedded database has one session and runs one transaction at a time, so
 * nothing here relies on session state, and a transaction must wait on nothing but its own statements.
 */
export class Database implements Sql {
  readonly pool: pg.Pool;
  readonly url: string;
  /** By text. Null once connections are found to share sessions, as on the embedded database or behind a pooler. */
  #names: Map<string, string> | null = new Map();

  constructor({ url, log, connections = 8, statementMs = 30_000 }: DatabaseOptions) {
    this.url = url;
    this.pool = new pg.Pool({
      connectionString: url,
      application_name: 'graphwarden',
      max: connections,
      connectionTimeoutMillis: Math.min(statementMs, 10_000),
      query_timeout: statementMs,
      // A frozen process must not keep its locks for ever.
      idle_in_transaction_session_timeout: 15_000,
      keepAlive: true,
    });
    // The pool discards a broken connection; a statement that was using it fails by itself.
    this.pool.on('error', (error) => log.debug(`a database connection ended: ${messageOf(error)}`));
    this.pool.on('connect', (client) => client.on('error', () => undefined));
  }

  query<Row = unknown>(
    text: string,
    values?: readonly unknown[],
    options?: QueryOptions,
  ): Promise<Row[]> {
    const name = options?.keepPlan ? this.#nameOf(text) : undefined;
    if (name === undefined) return run(this.pool, text, values);
    return run<Row>(this.pool, text, values, name).catch((error: unknown) => {
      if (!SESSION_IS_SHARED.test(String(codeOf(error)))) throw error;
      this.#names = null;
      return run(this.pool, text, values);
    });
  }

  /** A name follows from its text, so in a shared session it cannot stand for another statement. */
  #nameOf(text: string): string | undefined {
    const names = this.#names;
    if (names && !names.has(text) && names.size < MOST_KEPT_PLANS)
      names.set(text, createHash('sha256').update(text).digest('base64url'));
    return names?.get(text);
  }

  /** Commits when `work` returns, and rolls back when it throws or `keep` refuses its result. */
  async transaction<T>(
    work: (sql: Sql) => Promise<T>,
    keep: (result: T) => boolean = () => true,
  ): Promise<T> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw new DatabaseAwayError(error);
    });
    const sql: Sql = { query: (text, values) => run(client, text, values) };
    let broken = false;
    try {
      await sql.query('BEGIN');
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
