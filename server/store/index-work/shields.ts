/** What a shield asks of the database. Each step is one statement, so a frozen shield holds no lock. */
import type { Sql } from '../database.ts';
import { writtenInsert } from './enqueue.ts';
import { later, MAY_WRITE } from './sql.ts';

export const SHIELD_LIVE_MS = 30_000;

export interface DeferredIndex {
  id: string;
  /** Its name in the search engine. */
  name: string;
}

const DEFERRED_INDEX = `id, definition->'engine'->>'index' AS name`;

/** Writes to the index `i` are taken from the engine only while an indexer may write them in its place. */
const DEFERRED = `backend = 'engine' AND mode = 'deferred' AND refusal IS NULL AND "droppedAt" IS NULL
  AND ${MAY_WRITE}`;

/** Keeps the shield `id` alive for `ms`, and gives the indexes whose writes it must queue. */
export function renewShield(
  sql: Sql,
  { id, cluster }: { id: string; cluster: string },
  ms: number,
): Promise<DeferredIndex[]> {
  return sql.query(
    `WITH renewed AS (
       INSERT INTO shields (id, cluster, "expiresAt") VALUES ($1, $2, ${later('$3')})
       ON CONFLICT (id) DO UPDATE SET "expiresAt" = excluded."expiresAt")
     SELECT ${DEFERRED_INDEX} FROM search_indexes i
     WHERE cluster = $2 AND ${DEFERRED}`,
    [id, cluster, ms],
  );
}

export async function knownShields(sql: Sql, cluster: string): Promise<string[]> {
  const rows = await sql.query<{ id: string }>('SELECT id FROM shields WHERE cluster = $1', [
    cluster,
  ]);
  return rows.map(({ id }) => id);
}

/** The shields that ended without saying what they had refused, and how long ago each one's time ran out. */
export function lostShields(sql: Sql, cluster: string): Promise<{ id: string; lostMs: number }[]> {
  return sql.query(
    `SELECT id, (extract(epoch FROM now() - "expiresAt") * 1000)::float8 AS "lostMs" FROM shields
     WHERE cluster = $1 AND "expiresAt" < now()`,
    [cluster],
  );
}

/** The indexes that are deferred, or have been within the last `ms`. */
export function latelyDeferred(sql: Sql, cluster: string, ms: number): Promise<DeferredIndex[]> {
  return sql.query(
    `SELECT ${DEFERRED_INDEX} FROM search_indexes
     WHERE cluster = $1 AND backend = 'engine' AND "droppedAt" IS NULL
       AND (mode = 'deferred' OR "modeSetAt" > greatest("createdAt", now() - $2::float8 * interval '1 ms'))`,
    [cluster, ms],
  );
}

export async function forgetShields(sql: Sql, ids: string[]): Promise<void> {
  await sql.query('DELETE FROM shields WHERE id = ANY($1)', [ids]);
}

/**
 * Queues the pairs of `indexes` and `elements`, but only for indexes that are deferred at this moment, and
 * gives those. They are on disk when it returns.
 */
export async function queueDeferred(
  sql: Sql,
  indexes: string[],
  elements: string[],
): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `WITH deferred AS (SELECT id FROM search_indexes i WHERE id = ANY($3) AND ${DEFERRED}),
     given AS (SELECT DISTINCT * FROM unnest($1::uuid[], $2::text[]) given(index, element)),
     queued AS (${writtenInsert('given WHERE index IN (SELECT id FROM deferred)')})
     SELECT id FROM deferred`,
    [indexes, elements, [...new Set(indexes)]],
  );
  return rows.map(({ id }) => id);
}
