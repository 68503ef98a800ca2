/** Questions about the queue. None of them locks anything. */
import type { Sql } from '../database.ts';
import type { StoredIndex } from './rows.ts';
import { ofIndex, STATE } from './sql.ts';

export interface Progress extends Pick<StoredIndex, 'id' | 'build' | 'phase' | 'paused'> {
  /** Every committed write with a lower token is settled. Null when all are. */
  oldestToken: number | null;
  /** The last token that was drawn. */
  newestToken: number;
  hasDeadLetters: boolean;
  /** The last error, while nothing has succeeded since. */
  failure: string | null;
}

function firstToken(state: number): string {
  return `(SELECT token::float8 FROM index_work w WHERE state = ${state} AND ${ofIndex('$1')} ORDER BY w.token LIMIT 1)`;
}

/** Undefined once the index is dropped. */
export async function readProgress(sql: Sql, index: string): Promise<Progress | undefined> {
  const [progress] = await sql.query<Progress>(
    `SELECT id, build, phase, paused, CASE WHEN failing THEN "lastError" END AS failure,
            ${firstToken(STATE.written)} AS "oldestToken",
            ${firstToken(STATE.dead)} IS NOT NULL AS "hasDeadLetters",
            (SELECT last_value::float8 FROM index_tokens) AS "newestToken"
     FROM search_indexes WHERE id = $1 AND "droppedAt" IS NULL`,
    [index],
  );
  return progress;
}

/** The rows in one state whose token is below `before`, counted up to `limit`. */
export async function countWork(
  sql: Sql,
  index: string,
  state: keyof typeof STATE,
  { limit, before = Number.MAX_SAFE_INTEGER }: { limit: number; before?: number },
): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*)::int FROM (
       SELECT FROM index_work WHERE state = ${STATE[state]} AND ${ofIndex('$1')} AND token < $2
       ORDER BY token LIMIT (SELECT $3::bigint)) counted`,
    [index, before, limit],
  );
  return row?.count ?? 0;
}

export interface QueuedWork {
  element: string;
  state: number;
  reason: string | null;
}

/** The rows that the queue has for these elements. */
export function findWork(sql: Sql, index: string, elements: string[]): Promise<QueuedWork[]> {
  return sql.query(
    `SELECT found.* FROM unnest($2::text[]) given(element), LATERAL (
       SELECT element, state, reason FROM index_work w WHERE index = $1 AND w.element = given.element
       LIMIT 1) found`,
    [index, elements],
  );
}
