import { UNFLUSHED } from '../database.ts';
import type { Sql } from '../database.ts';
import { later, MAY_WRITE, ofIndex, STATE, UNHELD } from './sql.ts';

/** PostgreSQL sends its answer before it commits, so an answer that a frozen reader blocks would keep its locks. */
const ANSWER_BYTES = 96 * 1024;

/** A run of one index's queue: the rows in one state, between two tokens. */
export interface Span {
  state: number;
  first: number;
  last: number;
}

export interface Claim {
  /** The index's id. */
  id: string;
  build: number;
  /** For the documents, and the claim's name. */
  version: number;
  elements: string[];
  /** Where the rows were taken from, in order. Only for as long as `elements` are all that it took. */
  spans?: Span[] | undefined;
}

export interface ClaimTerms {
  limit: number;
  leaseMs: number;
  recheckMs: number;
  /** Leaves out the rows of its state up to its end. */
  after?: Span | undefined;
}

/**
 * Takes the oldest free rows of an index, writes first. Versions follow the clock, in microseconds, so
 * they rise after a restore; and each is above the last, so they rise when the clock steps back.
 * A row whose lease ran out is marked for a recheck: its holder may yet write.
 */
export async function claimWork(
  sql: Sql,
  index: string,
  { limit, leaseMs, recheckMs, after }: ClaimTerms,
): Promise<Claim | undefined> {
  const [claim] = await sql.query<Claim>(
    `WITH free AS (
       SELECT found.* FROM (VALUES (${STATE.written}), (${STATE.background})) wanted(state), LATERAL (
         SELECT ctid AS place, octet_length(to_json(element)::text) + 2 AS bytes FROM index_work w
         WHERE w.state = wanted.state AND ${ofIndex('$1')} AND ${UNHELD}
           AND token > CASE WHEN wanted.state = $5 THEN $6::bigint ELSE -1 END
         ORDER BY token LIMIT (SELECT $2::bigint) FOR UPDATE SKIP LOCKED) found
       WHERE EXISTS (SELECT FROM search_indexes i
                     WHERE id = $1 AND NOT paused AND phase <> 'creating' AND "droppedAt" IS NULL
                       AND refusal IS NULL AND ${MAY_WRITE})
       LIMIT (SELECT $2::bigint)),
     drawn AS (
       UPDATE search_indexes
       SET version = greatest(version + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)
       WHERE id = $1 AND NOT paused AND EXISTS (SELECT FROM free) AND ${UNFLUSHED}
       RETURNING id, build, version),
     taken AS (
       UPDATE index_work
       SET claim = (SELECT version FROM drawn), "heldUntil" = (SELECT ${later('$3')}),
           "changedToken" = NULL, "changedAt" = NULL,
           "recheckAt" = CASE WHEN claim IS NULL THEN "recheckAt" ELSE ${later('$4')} END
       WHERE EXISTS (SELECT FROM drawn) AND ctid = ANY(ARRAY(
         SELECT place FROM (SELECT place, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) AS bytes FROM free) sized
         WHERE bytes <= ${ANSWER_BYTES}))
       RETURNING element, state, token),
     spans AS (SELECT state, min(token) AS first, max(token) AS last FROM taken GROUP BY state)
     SELECT id, build, version::float8, (SELECT to_json(array_agg(element)) FROM taken) AS elements,
            (SELECT json_agg(spans ORDER BY state) FROM spans) AS spans
     FROM drawn WHERE EXISTS (SELECT FROM taken)`,
    [index, limit, leaseMs, recheckMs, after?.state, after?.last],
  );
  return claim;
}
