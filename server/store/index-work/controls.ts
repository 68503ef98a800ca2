/** What an operator does to an index. Each can be repeated. */
import type { IndexMode } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import { announceWork } from './enqueue.ts';
import { likely, ofIndex, STATE } from './sql.ts';

/** No claim begins after a pause has returned. Writes go on being queued. */
export async function setPaused(sql: Sql, index: string, paused: boolean): Promise<void> {
  await sql.query('UPDATE search_indexes SET paused = $2 WHERE id = $1', [index, paused]);
  if (!paused) await announceWork(sql, index);
}

/** The caller has checked that it may be deferred. It holds from the next write on. */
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
