/**
 * A GIN index keeps every term that it has ever held, also after a vacuum. The terms of dropped indexes and
 * of old values would so pile up for good, and only building it again sheds them.
 */
import type pg from 'pg';
import { IS_EMBEDDED } from '../../runtime/embedded.ts';
import type { Log } from '../../runtime/log.ts';
import { pause } from '../../runtime/pause.ts';
import { repeat } from '../../runtime/repeat.ts';
import { Hosts } from '../../runtime/postgres/hosts.ts';

const INDEX = 'search_documents_terms_idx';
const LOCK = 7400_7403;
const CHECK_MS = 60_000;
const REBUILD_MS = 6 * 3_600_000;
const SMALL_BYTES = 128 * 1024;

const SHARE = `pg_relation_size('${INDEX}')::float8 / greatest(pg_table_size('search_documents'), 1)`;

/**
 * The index's comment holds its size after the last rebuild, as a share of the table's. Waiting until that
 * has doubled keeps the work in proportion to the writes. The embedded database has one session, which a
 * rebuild would take from everything else.
 */
const DUE = `
  SELECT FROM pg_class WHERE oid = '${INDEX}'::regclass AND pg_has_role(relowner, 'USAGE')
    AND NOT ${IS_EMBEDDED} AND pg_relation_size(oid) > ${SMALL_BYTES}
    AND ${SHARE} > 2 * coalesce(substring(obj_description(oid, 'pg_class') FROM '^[0-9.]+')::float8, 0.25)`;

/** What a rebuild that was interrupted has left. */
const LEFTOVERS = `
  SELECT indexrelid::regclass::text AS name FROM pg_index JOIN pg_class ON oid = indexrelid
  WHERE indrelid = 'search_documents'::regclass AND NOT indisvalid AND starts_with(relname, '${INDEX}_cc')`;

const isDue = async (client: pg.Client): Promise<boolean> =>
  (await client.query(DUE)).rows.length > 0;

/** It ends with its transaction, as a pooler would keep a session's lock for good. That holds no snapshot, so a rebuild does not wait for it. */
async function lock(client: pg.Client): Promise<boolean> {
  await client.query(
    'BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0',
  );
  return (await client.query(`SELECT WHERE pg_try_advisory_xact_lock(${LOCK})`)).rows.length > 0;
}

async function rebuild(client: pg.Client): Promise<boolean> {
  // Another indexer may have finished just before the lock was taken.
  if (!(await isDue(client))) return false;
  for (const { name } of (await client.query<{ name: string }>(LEFTOVERS)).rows)
    await client.query(`DROP INDEX CONCURRENTLY ${name}`);
  await client.query(`REINDEX INDEX CONCURRENTLY ${INDEX}`);
  const { rows } = await client.query<{ share: number }>(`SELECT ${SHARE} AS share`);
  const comment = `${rows[0]?.share.toFixed(6)} of its table after the last rebuild`;
  await client.query(`COMMENT ON INDEX ${INDEX} IS '${comment}'`);
  return true;
}

/**
 * Rebuilds the index of terms if it has outgrown its table, and says whether it did.
 * Reads and writes go on meanwhile, and the disk needs room for a second copy.
 */
export function shedDeadTerms(url: string, signal: AbortSignal): Promise<boolean> {
  const hosts = new Hosts(url, {
    application_name: 'graphwarden-rebuild',
    connectionTimeoutMillis: 10_000,
    query_timeout: REBUILD_MS,
  });
  return hosts.withClient(
    async (holder) =>
      (await isDue(holder)) && (await lock(holder)) && hosts.withClient(rebuild, signal),
    signal,
  );
}

export async function keepSheddingTerms(url: string, log: Log, signal: AbortSignal): Promise<void> {
  const step = async (): Promise<void> => {
    if (await shedDeadTerms(url, signal)) log.info('rebuilt the index of search terms');
  };
  await pause(CHECK_MS, signal);
  await repeat('rebuilding the index of search terms', CHECK_MS, step, log, signal);
}
