import { UNFLUSHED } from '../database.ts';
import type { Sql } from '../database.ts';
import { CLAIMABLE, later, MAY_WRITE, ofIndex } from './rows.ts';

/** PostgreSQL sends its answer before it commits, so an answer that a frozen reader blocks would keep its locks. */
const ANSWER_BYTES = 96 * 1024;

export interface Claim {
  /** The index's id. */
  id: string;
  build: number;
  /** For the documents, and the claim's name. */
  version: number;
  elements: string[];
}

export interface ClaimTerms {
  limit: number;
  leaseMs: number;
  recheckMs: number;
}

/**
 * Takes the oldest free rows of an index, writes first. Versions follow the clock, in microseconds, so
 * they rise after a restore; and each is above the last, so they rise when the clock steps back.
 * A row whose lease ran out is marked for a recheck: its holder may yet write.
 */
export async function claimWork(
  sql: Sql,
  index: string,
  { limit, leaseMs, recheckMs }: ClaimTerms,
): Promise<Claim | undefined> {
  const [claim] = await sql.query<Claim>(
    `WITH free AS (
       SELECT ctid AS place, octet_length(to_json(element)::text) + 2 AS bytes FROM index_work
       WHERE ${CLAIMABLE} AND ${ofIndex('$1')}
         AND EXISTS (SELECT FROM search_indexes i
                     WHERE id = $1 AND NOT paused AND phase <> 'creating' AND "droppedAt" IS NULL
                       AND refusal IS NULL AND ${MAY_WRITE})
       ORDER BY state, token LIMIT (SELECT $2::bigint) FOR UPDATE SKIP LOCKED),
     drawn AS (
       UPDATE search_indexes
       SET version = greatest(version + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)
       WHERE id = $1 AND NOT paused AND EXISTS (SELECT FROM free) AND ${UNFLUSHED}
       RETURNING id, build, version),
     taken AS (
       UPDATE index_work
       SET claim = (SELECT version FROM drawn), "heldUntil" = ${later('$3')},
           "changedToken" = NULL, "changedAt" = NULL,
           "recheckAt" = CASE WHEN claim IS NULL THEN "recheckAt" ELSE ${later('$4')} END
       WHERE EXISTS (SELECT FROM drawn) AND ctid = ANY(ARRAY(
         SELECT place FROM (SELECT place, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) AS bytes FROM free) sized
         WHERE bytes <= ${ANSWER_BYTES}))
       RETURNING element)
     SELECT id, build, version::float8, (SELECT json_agg(element) FROM taken) AS elements
     FROM drawn WHERE EXISTS (SELECT FROM taken)`,
    [index, limit, leaseMs, recheckMs],
  );
  return claim;
}
