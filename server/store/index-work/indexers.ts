import type { AnyBackend } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import type { AnyIndex } from './rows.ts';
import { CLAIMABLE, INDEX_COLUMNS, later, MAY_WRITE, ofIndex, STATE } from './sql.ts';
import type { LiveIndexer } from './status.ts';

/** It is live for `ms` from now. With 0 it has left. Claims do not depend on it. Gives when the database started. */
export async function renewIndexer(
  sql: Sql,
  { cluster, id, backends }: LiveIndexer,
  ms: number,
): Promise<string | undefined> {
  const [row] = await sql.query<{ started: string }>(
    `WITH forgotten AS (
       DELETE FROM indexers WHERE cluster = $1 AND id <> $2 AND "expiresAt" < now() - interval '1 day')
     INSERT INTO indexers (cluster, id, backends, "expiresAt") VALUES ($1, $2, $3, ${later('$4')})
     ON CONFLICT (cluster, id) DO UPDATE SET backends = $3, "expiresAt" = excluded."expiresAt"
     RETURNING pg_postmaster_start_time()::text AS started`,
    [cluster, id, backends, ms],
  );
  return row?.started;
}

/**
 * Ends the leases of a cluster's claims. An outage breaks batches off and loses acknowledgements, and
 * a later write of such an element would wait out the lease.
 */
export async function endLeases(sql: Sql, cluster: string): Promise<void> {
  await sql.query(
    `UPDATE index_work SET "heldUntil" = now() WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM index_work WHERE claim IS NOT NULL AND "heldUntil" > now()
         AND index IN (SELECT id FROM search_indexes WHERE cluster = $1) FOR UPDATE SKIP LOCKED))`,
    [cluster],
  );
}

export type Duty = 'drain' | 'build' | 'recheck' | 'verify' | 'purge';

export interface DueIndex extends AnyIndex {
  duties: Duty[];
}

/** The indexes that need something now, in no lasting order. `purgeAgainMs` is as in `markPurged`. */
export function dueIndexes(
  sql: Sql,
  cluster: string,
  backends: AnyBackend[],
  purgeAgainMs: number,
): Promise<DueIndex[]> {
  const first = (value: string, test: string): string =>
    `(SELECT ${value} FROM index_work WHERE ${ofIndex('i.id')} AND ${test} ORDER BY state, token LIMIT 1)`;
  return sql.query(
    `WITH looked AS MATERIALIZED (
       SELECT ${INDEX_COLUMNS}, array_remove(CASE
         WHEN "droppedAt" IS NOT NULL THEN ARRAY[
           CASE WHEN "purgedAt" IS NULL OR "purgedAt" + $3::float8 * interval '1 ms' <= now() THEN 'purge' END]
         WHEN refusal IS NOT NULL THEN '{}'
         WHEN phase = 'creating' THEN ARRAY['build']
         ELSE ARRAY[
           CASE WHEN NOT paused AND ${first('true', CLAIMABLE)} AND ${MAY_WRITE} THEN 'drain' END,
           CASE WHEN NOT paused AND phase = 'filling' AND ${MAY_WRITE} THEN 'build' END,
           CASE WHEN NOT paused AND ${first('"recheckAt"', `state = ${STATE.parked}`)} <= now()
                THEN 'recheck' END,
           CASE WHEN phase = 'ready' AND (SELECT state <> 'done' OR again FROM index_verifies WHERE index = i.id)
                THEN 'verify' END]
         END, NULL) AS duties
       FROM search_indexes i WHERE cluster = $1 AND backend = ANY($2))
     SELECT * FROM looked WHERE duties <> '{}' ORDER BY random() LIMIT 1000`,
    [cluster, backends, purgeAgainMs],
  );
}

/** Every claim steps over the rows that are gone until this runs, and the embedded database never does it unasked. */
export async function vacuumWork(sql: Sql): Promise<void> {
  await sql.query('VACUUM (SKIP_LOCKED) index_work');
}
