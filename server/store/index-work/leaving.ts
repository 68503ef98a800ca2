/** What a detach must know of a cluster's indexes, and what forgetting the cluster removes. */
import type { IndexMode } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import { IN_BACKLOG, ofIndex, STATE } from './sql.ts';

export interface OpenWork {
  graph: string;
  name: string;
  mode: IndexMode;
  backlog: number;
  /** Written, and to be written once more in case a late write undoes that. */
  parked: number;
  deadLetters: number;
  /** A fill or a repair has yet to queue the rest of its work. */
  queueing: boolean;
}

export function openWork(sql: Sql, cluster: string): Promise<OpenWork[]> {
  const count = (test: string): string =>
    `(SELECT count(*)::int FROM index_work WHERE ${test} AND ${ofIndex('i.id')})`;
  return sql.query(
    `SELECT graph, name, mode, ${count(IN_BACKLOG)} AS backlog,
            ${count(`state = ${STATE.parked}`)} AS parked, ${count(`state = ${STATE.dead}`)} AS "deadLetters",
            phase <> 'ready' OR EXISTS (
              SELECT FROM index_verifies WHERE index = i.id AND (again OR repair AND NOT routine AND state <> 'done')) AS queueing
     FROM search_indexes i WHERE cluster = $1 AND "droppedAt" IS NULL AND refusal IS NULL ORDER BY graph, name`,
    [cluster],
  );
}

/** The graphs whose log has not been read up to `time`, or has commits whose data may yet land. */
export async function graphsBehindLog(sql: Sql, cluster: string, time: string): Promise<string[]> {
  const rows = await sql.query<{ graph: string }>(
    `SELECT graph FROM index_followers f
     WHERE cluster = $1 AND ("readTo" < $2 OR memory @? '$.cursor.spans[*] ? (@.unsettled != 0)')
       AND EXISTS (SELECT FROM search_indexes WHERE graph = f.graph AND "droppedAt" IS NULL AND refusal IS NULL)`,
    [cluster, time],
  );
  return rows.map(({ graph }) => graph);
}

export function shieldedGraphs(
  sql: Sql,
  cluster: string,
): Promise<{ graph: string; shielded: string[] }[]> {
  return sql.query(
    `SELECT graph, shielded FROM graph_deferrals WHERE cluster = $1 AND shielded <> '{}'`,
    [cluster],
  );
}

export async function forgetIndexes(sql: Sql, cluster: string): Promise<void> {
  const ofIndexes = ['index_work', 'index_verifies', 'index_samples'].map(
    (table) => `${table}_gone AS (DELETE FROM ${table} WHERE index IN (SELECT id FROM gone))`,
  );
  const ofCluster = ['graph_deferrals', 'index_followers', 'indexers', 'shields'].map(
    (table) => `${table}_gone AS (DELETE FROM ${table} WHERE cluster = $1)`,
  );
  await sql.query(
    `WITH gone AS (DELETE FROM search_indexes WHERE cluster = $1 RETURNING id),
     ${[...ofIndexes, ...ofCluster].join(', ')} SELECT`,
    [cluster],
  );
}
