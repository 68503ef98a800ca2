/** The life of an index: defined, made, filled, perhaps found missing, dropped and purged. */
import { asMessage } from '../../contract/names.ts';
import type { IndexSettings } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import type { AnyIndex, StoredIndex } from './rows.ts';
import { INDEX_COLUMNS } from './sql.ts';

export type DefinedIndex = Pick<StoredIndex, 'id' | 'name' | 'definition'>;

/**
 * Makes these the indexes of a built-in graph, which the caller has alone. One that replaces a namesake
 * keeps what an operator has set.
 */
export async function defineIndexes(
  sql: Sql,
  graph: string,
  indexes: DefinedIndex[],
  { backend, mode }: IndexSettings,
): Promise<void> {
  await sql.query(
    `WITH given AS (SELECT * FROM jsonb_to_recordset($2) AS given(id uuid, name text, definition jsonb)),
     dropped AS (
       UPDATE search_indexes SET "droppedAt" = now()
       WHERE graph = $1 AND "droppedAt" IS NULL AND id NOT IN (SELECT id FROM given)
       RETURNING name, mode, paused)
     INSERT INTO search_indexes (id, cluster, graph, name, definition, backend, mode, paused)
     SELECT id, (SELECT cluster FROM data_graphs WHERE uid = $1), $1, name, definition, $3,
            coalesce(dropped.mode, $4), coalesce(dropped.paused, false)
     FROM given LEFT JOIN dropped USING (name) ON CONFLICT DO NOTHING`,
    [graph, JSON.stringify(indexes), backend, mode],
  );
}

export async function dropIndexes(sql: Sql, graph: string): Promise<void> {
  await sql.query(
    'UPDATE search_indexes SET "droppedAt" = now() WHERE graph = $1 AND "droppedAt" IS NULL',
    [graph],
  );
}

/** Undefined once it is dropped. */
export async function readIndex(sql: Sql, id: string): Promise<AnyIndex | undefined> {
  const [index] = await sql.query<AnyIndex>(
    `SELECT ${INDEX_COLUMNS} FROM search_indexes i WHERE id = $1 AND "droppedAt" IS NULL`,
    [id],
  );
  return index;
}

/** An index, and the build of it that a step was made for. A step for an earlier build does nothing. */
export type Build = Pick<StoredIndex, 'id' | 'build'>;

export async function markCreated(sql: Sql, { id, build }: Build, total: number): Promise<void> {
  await sql.query(
    `UPDATE search_indexes SET phase = 'filling', "fillTotal" = $3, failing = false
     WHERE id = $1 AND build = $2 AND phase = 'creating'`,
    [id, build, total],
  );
}

export async function markFilled(sql: Sql, { id, build }: Build): Promise<void> {
  await sql.query(
    `UPDATE search_indexes SET phase = 'ready', "fillTotal" = "fillScanned", failing = false
     WHERE id = $1 AND build = $2`,
    [id, build],
  );
}

/** Has the index made and filled again. */
export async function markMissing(sql: Sql, { id, build }: Build): Promise<void> {
  await sql.query(
    `UPDATE search_indexes
     SET build = build + 1, phase = 'creating', "fillAfter" = NULL, "fillScanned" = 0, "fillTotal" = NULL,
         "lastError" = 'The index was missing from its backend, and is being rebuilt.', "lastErrorAt" = now()
     WHERE id = $1 AND build = $2 AND "droppedAt" IS NULL`,
    [id, build],
  );
}

export async function recordError(sql: Sql, id: string, error: string): Promise<void> {
  await sql.query(
    `UPDATE search_indexes SET "lastError" = $2, "lastErrorAt" = now(), failing = true WHERE id = $1`,
    [id, asMessage(error)],
  );
}

const PURGE_BATCH = 10_000;

/** Deletes some of a dropped index's work, and says whether there was any. */
export async function purgeWork(sql: Sql, id: string): Promise<boolean> {
  const [row] = await sql.query<{ any: boolean }>(
    `WITH deleted AS (
       DELETE FROM index_work WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM index_work WHERE index = $1 LIMIT ${PURGE_BATCH} FOR UPDATE SKIP LOCKED))
       RETURNING 1)
     SELECT count(*) > 0 AS any FROM deleted`,
    [id],
  );
  return row?.any ?? false;
}

/**
 * A dropped index is purged twice, `againMs` apart, as a create that was under way may overtake the first.
 * After the second, its tombstone goes.
 */
export async function markPurged(sql: Sql, id: string, againMs: number): Promise<void> {
  await sql.query(
    `WITH verifies AS (DELETE FROM index_verifies WHERE index = $1),
     first AS (UPDATE search_indexes SET "purgedAt" = now() WHERE id = $1 AND "purgedAt" IS NULL)
     DELETE FROM search_indexes WHERE id = $1 AND "purgedAt" + $2::float8 * interval '1 ms' <= now()`,
    [id, againMs],
  );
}
