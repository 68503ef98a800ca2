import type { IndexSample } from '../../contract/indexes/status.ts';
import type { Sql } from '../database.ts';
import { plain } from '../plain.ts';

/**
 * The indexes that have work, that a transaction at or after `mark` has changed, or whose follower may fall
 * behind by time alone; and the mark for the next call. It visits one row of work for each index and state.
 */
export async function activeIndexes(
  sql: Sql,
  mark: string | undefined,
): Promise<{ ids: string[]; mark: string | undefined }> {
  const [row] = await sql.query<{ ids: string[]; mark: string }>(
    `WITH RECURSIVE working AS (
       (SELECT state, index FROM index_work ORDER BY state, index LIMIT 1)
       UNION ALL
       SELECT following.* FROM working, LATERAL (
         SELECT state, index FROM index_work WHERE (state, index) > (working.state, working.index)
         ORDER BY state, index LIMIT 1) following)
     SELECT xid(pg_snapshot_xmin(pg_current_snapshot()))::text AS mark, ARRAY(
       SELECT index::text FROM working
       UNION SELECT id::text FROM search_indexes WHERE age(xmin) <= age($1::xid) OR backend = 'engine'
       UNION SELECT index::text FROM index_verifies WHERE age(xmin) <= age($1::xid)) AS ids`,
    [mark ?? null],
  );
  return row ?? { ids: [], mark };
}

/** Coordinators round times alike, so each sample is that of the first to offer it. */
export async function keepSamples(
  sql: Sql,
  samples: (IndexSample & { index: string })[],
): Promise<void> {
  await sql.query(
    `INSERT INTO index_samples SELECT * FROM json_populate_recordset(NULL::index_samples, $1)
     ORDER BY index ON CONFLICT DO NOTHING`,
    [JSON.stringify(samples)],
  );
}

/** Oldest first. */
export async function readSamples(sql: Sql, index: string, after: string): Promise<IndexSample[]> {
  const rows = await sql.query<object>(
    `SELECT at, backlog, "oldestMs", "inRate", "outRate", "lagMs" FROM index_samples
     WHERE index = $1 AND at > $2 ORDER BY at`,
    [index, after],
  );
  return rows.map(plain<IndexSample>);
}

export async function pruneSamples(sql: Sql, before: string): Promise<void> {
  await sql.query(
    `DELETE FROM index_samples WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM index_samples WHERE at < $1 LIMIT 200000 FOR UPDATE SKIP LOCKED))`,
    [before],
  );
}
