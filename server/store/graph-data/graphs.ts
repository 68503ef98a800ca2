import { randomUUID } from 'node:crypto';
import type { GraphSize } from '../../contract/graph.ts';
import type { GraphName } from '../../contract/names.ts';
import type { IndexSettings } from '../../contract/schema/spec.ts';
import type { Database, Sql } from '../database.ts';
import { dropIndexes } from '../index-work/catalog.ts';
import { emptySchema } from './schema-document.ts';

export interface StoredGraph extends GraphName {
  uid: string;
}

/**
 * Holds the graph until the transaction ends: writers share it, while a schema change or a drop has it
 * alone. An advisory lock is granted in turn, whereas shared row locks would starve the one who waits.
 * Whatever depends on the lock must be read by a later statement, whose snapshot is newer than the wait.
 */
export async function lockGraph(sql: Sql, uid: string, mode: 'shared' | 'alone'): Promise<void> {
  const lock = mode === 'shared' ? 'pg_advisory_xact_lock_shared' : 'pg_advisory_xact_lock';
  await sql.query(`SELECT ${lock}(hashtextextended($1::uuid::text, 0))`, [uid]);
}

export function listGraphs(sql: Sql, cluster: string): Promise<StoredGraph[]> {
  return sql.query(
    'SELECT uid, space, name FROM data_graphs WHERE cluster = $1 AND name IS NOT NULL',
    [cluster],
  );
}

/** The uid of the graph that has the name now. */
export async function findGraph(
  sql: Sql,
  cluster: string,
  { space, name }: GraphName,
): Promise<string | undefined> {
  const [row] = await sql.query<{ uid: string }>(
    'SELECT uid FROM data_graphs WHERE cluster = $1 AND space = $2 AND name = $3',
    [cluster, space, name],
  );
  return row?.uid;
}

/**
 * Makes empty storage, unless the uid has some or was dropped, or another graph has the name. Storage
 * that exists is left as it is: a create that arrives late must not empty a graph that is in use.
 */
export async function insertGraph(
  sql: Sql,
  cluster: string,
  graph: StoredGraph,
  indexing?: IndexSettings,
): Promise<void> {
  const schema = JSON.stringify({ ...emptySchema(), indexing });
  await sql.query(
    `INSERT INTO data_graphs (uid, cluster, space, name, schema, "schemaVersion")
     VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
    [graph.uid, cluster, graph.space, graph.name, schema, randomUUID()],
  );
}

/** Leaves a tombstone, also for a uid that has no storage yet. No write commits after this does. */
export function buryGraph(database: Database, cluster: string, graph: StoredGraph): Promise<void> {
  return database.transaction(async (sql) => {
    await lockGraph(sql, graph.uid, 'alone');
    await sql.query(
      `INSERT INTO data_graphs (uid, cluster, space, "droppedAt") VALUES ($1, $2, $3, now())
       ON CONFLICT (uid) DO UPDATE
       SET name = NULL, schema = NULL, "schemaVersion" = NULL, "droppedAt" = now()`,
      [graph.uid, cluster, graph.space],
    );
    await dropIndexes(sql, graph.uid);
  });
}

/** Deletes a batch of the tombstones from before `before`. One whose drop has not ended stays. */
export async function pruneBuried(sql: Sql, before: string): Promise<void> {
  await sql.query(
    `DELETE FROM data_graphs WHERE uid = ANY(ARRAY(
       SELECT uid FROM data_graphs buried
       WHERE "droppedAt" < $1 AND NOT EXISTS (SELECT FROM graphs WHERE uid = buried.uid)
       ORDER BY "droppedAt" LIMIT 1000 FOR UPDATE SKIP LOCKED))`,
    [before],
  );
}

/** The schema's version, with its JSON unless that is the `known` one. Undefined for no such graph. */
export async function readSchema(
  sql: Sql,
  uid: string,
  known: string | undefined,
): Promise<{ version: string; json: string | null } | undefined> {
  const [row] = await sql.query<{ version: string; json: string | null }>(
    `SELECT "schemaVersion" AS version,
            CASE WHEN "schemaVersion" IS DISTINCT FROM $2 THEN schema::text END AS json
     FROM data_graphs WHERE uid = $1 AND "droppedAt" IS NULL`,
    [uid, known ?? null],
  );
  return row;
}

/** The caller has the graph alone. */
export async function writeSchema(sql: Sql, uid: string, json: string): Promise<void> {
  await sql.query('UPDATE data_graphs SET schema = $2, "schemaVersion" = $3 WHERE uid = $1', [
    uid,
    json,
    randomUUID(),
  ]);
}

export async function countElements(sql: Sql, uid: string): Promise<GraphSize> {
  const [size = { vertices: null, edges: null }] = await sql.query<GraphSize>(
    `SELECT (SELECT count(*)::float8 FROM data_vertices WHERE graph = $1) AS vertices,
       (SELECT count(*)::float8 FROM data_edges WHERE graph = $1) AS edges`,
    [uid],
  );
  return size;
}
