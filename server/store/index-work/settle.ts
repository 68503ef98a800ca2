/**
 * The ways in which a claim on an element ends. Each skips rows that a writer has locked or that another
 * claim has taken, and gives the number that it settled.
 */
import { asMessage } from '../../contract/names.ts';
import { UNFLUSHED } from '../database.ts';
import type { Sql } from '../database.ts';
import type { Claim } from './claim.ts';
import { fullyDeferred } from './deferrals.ts';
import { later, ofIndex, STATE } from './sql.ts';

const FOUND = 'ctid AS place, "changedToken" IS NULL AND "recheckAt" IS NULL AS finished';

/** The rows of the elements `$3` that the claim `$2` still holds in the index `$1`. */
const HELD = `
  held AS (
    SELECT found.* FROM unnest($3::text[]) given(element), LATERAL (
      SELECT ${FOUND} FROM index_work
      WHERE index = $1 AND element = given.element AND claim = $2 FOR UPDATE SKIP LOCKED) found
    WHERE ${UNFLUSHED})`;

/** The same for the spans `$3`, with no look-up for each element. It misses a row that a write has moved. */
const HELD_IN_SPANS = `
  held AS (
    SELECT found.* FROM json_to_recordset($3) span(state smallint, first bigint, last bigint), LATERAL (
      SELECT ${FOUND} FROM index_work w
      WHERE w.state = span.state AND ${ofIndex('$1')} AND token BETWEEN first AND last AND claim = $2
      ORDER BY token FOR UPDATE SKIP LOCKED) found
    WHERE ${UNFLUSHED})`;

const UNCLAIMED = 'claim = NULL, "changedToken" = NULL, "changedAt" = NULL';

/**
 * The index has answered for all that came before the claim, so the row now stands for what came after.
 * If nothing did, it goes to the end of the parked rows or the dead letters.
 */
const MOVED_ON = `${UNCLAIMED}, "heldUntil" = NULL, "queuedAt" = coalesce("changedAt", "queuedAt"),
  token = coalesce("changedToken", nextval('index_tokens'))`;

async function count(sql: Sql, text: string, values: unknown[]): Promise<number> {
  const [row] = await sql.query<{ count: number }>(text, values);
  return row?.count ?? 0;
}

/**
 * Has these looked at once more, `ms` from now, unless the engine's writes all go to a shield and so none
 * can race with ours. It does not end the claim. A row that it skips is being queued again anyway.
 */
export async function askRecheck(
  sql: Sql,
  { id, version, elements }: Claim,
  ms: number,
): Promise<void> {
  await sql.query(
    `WITH ${HELD}
     UPDATE index_work SET "recheckAt" = ${later('$4')}
     WHERE NOT EXISTS (SELECT FROM search_indexes i WHERE id = $1 AND ${fullyDeferred('i')})
       AND ctid = ANY(ARRAY(SELECT place FROM held))`,
    [id, version, elements, ms],
  );
}

/** The index confirmed these. A row goes unless its element has changed, or it is to be checked again. */
export function acknowledge(sql: Sql, { id, version, elements, spans }: Claim): Promise<number> {
  return count(
    sql,
    `WITH ${spans ? HELD_IN_SPANS : HELD},
     removed AS (
       DELETE FROM index_work WHERE ctid = ANY(ARRAY(SELECT place FROM held WHERE finished)) RETURNING 1),
     kept AS (
       UPDATE index_work
       SET ${MOVED_ON}, state = CASE WHEN "changedToken" IS NULL THEN ${STATE.parked} ELSE state END
       WHERE ctid = ANY(ARRAY(SELECT place FROM held WHERE NOT finished)) RETURNING 1),
     settled AS (SELECT ((SELECT count(*) FROM removed) + (SELECT count(*) FROM kept))::int AS count),
     counted AS (
       UPDATE search_indexes SET done = done + (SELECT count FROM settled), failing = false
       WHERE id = $1 AND (SELECT count FROM settled) > 0)
     SELECT count FROM settled`,
    [id, version, spans ? JSON.stringify(spans) : elements],
  );
}

/** Gives these back, to be claimed after `pauseMs`. `recheckMs` is for a write that may yet land. */
export function release(
  sql: Sql,
  { id, version, elements }: Claim,
  { pauseMs, recheckMs }: { pauseMs: number; recheckMs: number | null },
): Promise<number> {
  return count(
    sql,
    `WITH ${HELD},
     released AS (
       UPDATE index_work
       SET ${UNCLAIMED}, "heldUntil" = CASE WHEN $4::float8 > 0 THEN ${later('$4')} END,
           "recheckAt" = coalesce(${later('$5')}, "recheckAt")
       WHERE ctid = ANY(ARRAY(SELECT place FROM held)) RETURNING 1)
     SELECT count(*)::int FROM released`,
    [id, version, elements, pauseMs, recheckMs],
  );
}

/** The index will never take these as they were. One that has changed since is tried as it is now. */
export function bury(
  sql: Sql,
  { id, version, elements }: Claim,
  reasons: Map<string, string>,
): Promise<number> {
  return count(
    sql,
    `WITH ${HELD},
     buried AS (
       UPDATE index_work
       SET ${MOVED_ON}, state = CASE WHEN "changedToken" IS NULL THEN ${STATE.dead} ELSE state END,
           reason = CASE WHEN "changedToken" IS NULL THEN $4::jsonb ->> element END
       WHERE ctid = ANY(ARRAY(SELECT place FROM held)) RETURNING 1)
     SELECT count(*)::int FROM buried`,
    [
      id,
      version,
      elements,
      JSON.stringify(Object.fromEntries([...reasons].map(([one, why]) => [one, asMessage(why)]))),
    ],
  );
}

/** Those of its elements that the claim has not yet settled, and still may. */
export async function stillHeld(sql: Sql, { id, version, elements }: Claim): Promise<string[]> {
  const rows = await sql.query<{ element: string }>(
    `SELECT element FROM unnest($3::text[]) given(element)
     WHERE $2 = (SELECT claim FROM index_work w WHERE index = $1 AND w.element = given.element)`,
    [id, version, elements],
  );
  return rows.map((row) => row.element);
}
