/** What an operator does to an index. Each can be repeated. */
import { randomUUID } from 'node:crypto';
import type { IndexMode } from '../../contract/spec.ts';
import type { Sql } from '../database.ts';
import { likely, MAY_WRITE, ofIndex, STATE } from './rows.ts';

/** No claim begins after a pause has returned. Writes go on being queued. */
export async function setPaused(sql: Sql, index: string, paused: boolean): Promise<void> {
  await sql.query('UPDATE search_indexes SET paused = $2 WHERE id = $1', [index, paused]);
}

/** The caller has asked `whyNotDeferred`. It holds from the next write on. */
export async function setMode(sql: Sql, index: string, mode: IndexMode): Promise<void> {
  await sql.query('UPDATE search_indexes SET mode = $2, "modeSetAt" = now() WHERE id = $1', [
    index,
    mode,
  ]);
}

/** Queues dead letters again, all of them unless `elements` is given, and says how many. */
export async function retryDeadLetters(
  sql: Sql,
  index: string,
  elements?: string[],
): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `WITH retried AS (
       UPDATE index_work SET state = ${STATE.background}, reason = NULL, "queuedAt" = now()
       WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM index_work
         WHERE state = ${STATE.dead} AND ${ofIndex('$1')}
           AND ${likely('$2::text[] IS NULL OR element = ANY($2)')}
         FOR UPDATE SKIP LOCKED))
       RETURNING 1)
     SELECT count(*)::int FROM retried`,
    [index, elements ?? null],
  );
  return row?.count ?? 0;
}

const FROM_THE_START = `state = DEFAULT, side = DEFAULT, after = NULL, checked = 0, total = NULL,
  missing = 0, stale = 0, orphaned = 0, examples = DEFAULT, error = NULL,
  "requestedAt" = now(), "startedAt" = NULL, "finishedAt" = NULL`;

/**
 * Has these indexes repaired by a verify that reads nothing before this call. One that is running ends
 * first, so that frequent calls cannot keep it from ever reaching the end of the graph. In a cluster that is
 * only observed, it does nothing.
 */
export async function scheduleRepair(sql: Sql, indexes: readonly string[]): Promise<void> {
  await sql.query(
    `INSERT INTO index_verifies AS v (index, id, repair)
     SELECT id, gen_random_uuid(), true FROM search_indexes i
     WHERE id = ANY($1) AND "droppedAt" IS NULL AND ${MAY_WRITE} ORDER BY id
     ON CONFLICT (index) DO UPDATE SET again = true WHERE NOT (v.state = 'waiting' AND v.repair)`,
    [indexes],
  );
}

/** Begins the repair that `scheduleRepair` left behind a verify, if that has ended. */
export async function beginScheduledRepair(sql: Sql, index: string): Promise<void> {
  await sql.query(
    `UPDATE index_verifies SET id = gen_random_uuid(), repair = true, again = false, ${FROM_THE_START}
     WHERE index = $1 AND again AND state = 'done'`,
    [index],
  );
}

/**
 * Asks the indexers for a verify, which with `repair` also queues what differs, and gives its id. One that
 * is under way and does as much is joined instead.
 */
export async function requestVerify(sql: Sql, index: string, repair: boolean): Promise<string> {
  const id = randomUUID();
  await sql.query(
    `INSERT INTO index_verifies AS v (index, id, repair) VALUES ($1, $2, $3)
     ON CONFLICT (index) DO UPDATE
     SET id = $2, repair = $3, again = v.again AND NOT $3, ${FROM_THE_START}
     WHERE v.state = 'done' OR ($3 AND NOT v.repair)`,
    [index, id, repair],
  );
  const [row] = await sql.query<{ id: string }>('SELECT id FROM index_verifies WHERE index = $1', [
    index,
  ]);
  return row?.id ?? id;
}
