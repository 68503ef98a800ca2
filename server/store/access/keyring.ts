import type { Scope } from '../../contract/api/access.ts';
import { limits } from '../../contract/limits.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { hashOf } from '../../runtime/credentials.ts';
import type { Log } from '../../runtime/log.ts';
import { RateLimit } from '../../runtime/rate-limit.ts';
import { repeat } from '../../runtime/repeat.ts';
import type { Sql } from '../database.ts';
import { ACTIVE, markUsed } from './tokens.ts';

/** A token that lives in memory for one run of a process, and does not make tokens required. */
export interface RunToken extends Scope {
  hash: string;
}

/** What a token or a session allows. */
export interface Grant extends Scope {
  /** The hash of the secret that was shown. */
  hash: string;
  /** The stored token behind it. A run token has none. */
  token: { id: string; name: string } | null;
  isSession: boolean;
  /** In milliseconds since 1970. */
  expiresAt: number | null;
}

/** What to tell someone who would listen beyond loopback with no token. */
export const FIRST_TOKEN =
  'Run `graphwarden token create NAME --role operator --database` first, with the same DATABASE_URL or --data-dir, or give the coordinator GRAPHWARDEN_TOKENS.';

const POLL_MS = 1000;
/** A revocation may have been missed once the last reading is this old. */
const TRUST_MS = 5000;
const MARK_USED_MS = 60_000;

/** One statement, so that the version and the rows agree. It reads the rows only when they have changed. */
const READ = `
  WITH active AS (
    SELECT id, hash, role, cluster, "expiresAt", json_build_object('id', id, 'name', name) AS token
    FROM tokens WHERE ${ACTIVE}
  ), grants AS (
    SELECT hash, role, cluster, token, false AS "isSession",
      extract(epoch FROM "expiresAt") * 1000 AS "expiresAt" FROM active
    UNION ALL
    SELECT s.hash, role, cluster, a.token, true, extract(epoch FROM least(s."expiresAt", a."expiresAt")) * 1000
    FROM sessions s JOIN active a ON a.id = s.token WHERE $2
  )
  SELECT version, EXISTS (SELECT FROM tokens) AS required,
    CASE WHEN version IS DISTINCT FROM $1 THEN (SELECT coalesce(json_agg(grants), '[]') FROM grants) END AS grants
  FROM access_head`;

/** Every valid token, in memory, so that a check costs no query. */
export class Keyring {
  readonly #sql: Sql;
  readonly #withSessions: boolean;
  readonly #ofRun: Grant[];
  readonly #failures = new RateLimit(limits.failedAttempts);
  readonly #listeners: (() => void)[] = [];
  readonly #used = new Set<string>();
  #grants = new Map<string, Grant>();
  #version: string | null = null;
  #readAt = -Infinity;
  #required = false;

  /** Reads the database, beginning after this call. */
  readonly refresh = coalesce(() => this.#read());

  constructor(sql: Sql, options: { runTokens: readonly RunToken[]; withSessions: boolean }) {
    this.#sql = sql;
    this.#withSessions = options.withSessions;
    this.#ofRun = options.runTokens.map((scope) => ({
      ...scope,
      token: null,
      isSession: false,
      expiresAt: null,
    }));
  }

  /** Once true it stays so, even if the database is restored to a time before the first token. */
  get required(): boolean {
    return this.#required;
  }

  /** Rejects unless what is in memory is known to be recent. */
  async requireCurrent(): Promise<void> {
    if (performance.now() - this.#readAt > TRUST_MS) await this.refresh();
  }

  /** Calls `listener` after each reading. */
  follow(listener: () => void): void {
    this.#listeners.push(listener);
  }

  byHash(hash: string): Grant | undefined {
    const grant = this.#grants.get(hash);
    return (grant?.expiresAt ?? Infinity) > Date.now() ? grant : undefined;
  }

  /** A valid secret is never held up by another caller's failures: behind a proxy all share an address. */
  async identify(secret: string, address: string): Promise<Grant> {
    const hash = hashOf(secret);
    const grant = this.byHash(hash) ?? (await this.#lookAgain(hash, address));
    if (grant.token) this.#used.add(grant.token.id);
    return grant;
  }

  async run(log: Log, signal: AbortSignal): Promise<void> {
    const flush = async (): Promise<void> => {
      const ids = [...this.#used];
      this.#used.clear();
      if (ids.length) await markUsed(this.#sql, ids);
    };
    await Promise.all([
      repeat('reading the tokens', POLL_MS, this.refresh, log, signal),
      repeat('noting which tokens are in use', MARK_USED_MS, flush, log, signal),
    ]);
  }

  /** Another process may have made it since the last reading. */
  async #lookAgain(hash: string, address: string): Promise<Grant> {
    const unknown = 'The token or session is unknown, expired or revoked.';
    const retryAfter = this.#failures.take(address);
    if (retryAfter) {
      const detail = `${unknown} Too many attempts from this address have failed: wait ${retryAfter} s.`;
      throw new ProblemError('rate-limited', detail, { retryAfter });
    }
    await this.refresh();
    const grant = this.byHash(hash);
    if (!grant) throw new ProblemError('unauthorized', unknown);
    return grant;
  }

  async #read(): Promise<void> {
    const began = performance.now();
    const [row] = await this.#sql.query<{
      version: string;
      required: boolean;
      grants: Grant[] | null;
    }>(READ, [this.#version, this.#withSessions]);
    if (!row) throw new Error('The table access_head has lost its row.');
    if (row.grants)
      this.#grants = new Map([...row.grants, ...this.#ofRun].map((grant) => [grant.hash, grant]));
    this.#version = row.version;
    this.#required ||= row.required;
    this.#readAt = began;
    for (const listener of this.#listeners) listener();
  }
}
