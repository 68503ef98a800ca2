/** Every way into the queue. Rows are locked in the order of index and element, so writers cannot deadlock. */
import { codeOf } from '../../runtime/errors.ts';
import type { Sql } from '../database.ts';
import type { Build } from './catalog.ts';
import { ofIndex, STATE, WORK_CHANNEL } from './sql.ts';

/**
 * A row that is waiting already covers the new change, and is left as it is. It is locked all the same,
 * which keeps a claim from it until the change can be read.
 */
const MERGE = `
  ON CONFLICT (index, element) DO UPDATE SET
    state = least(w.state, excluded.state),
    token = CASE WHEN w.state > excluded.state THEN excluded.token ELSE least(w.token, excluded.token) END,
    "queuedAt" = CASE WHEN w.state > ${STATE.background} THEN now() ELSE w."queuedAt" END,
    "changedToken" = CASE WHEN w.claim IS NOT NULL THEN least(w."changedToken", excluded.token) END,
    "changedAt" = CASE WHEN w.claim IS NOT NULL THEN least(w."changedAt", now()) END,
    reason = NULL
  WHERE w.claim IS NOT NULL OR w.state > excluded.state OR w.token > excluded.token`;

/** The statement that queues as writes the rows of `from`, which are distinct pairs of `index` and `element`. */
export function writtenInsert(from: string): string {
  return `
    INSERT INTO index_work AS w (index, element, state, token)
    SELECT index, element, ${STATE.written}, nextval('index_tokens') FROM ${from}
    ORDER BY index, element COLLATE "C" ${MERGE}`;
}

export interface QueuedWrites {
  /** The range of the tokens that were drawn. The last is the write's own. */
  first: number;
  last: number;
  /** Those of its indexes whose mode is `direct`. */
  direct: string[];
}

/** Runs in the transaction that changed the elements. `indexes` and `elements` are distinct pairs. */
export async function queueWrites(
  sql: Sql,
  indexes: string[],
  elements: string[],
): Promise<QueuedWrites> {
  const [queued] = await sql.query<QueuedWrites>(
    `WITH given AS (
       SELECT *, nextval('index_tokens') AS token FROM unnest($1::uuid[], $2::text[]) given(index, element)),
     queued AS (
       INSERT INTO index_work AS w (index, element, state, token)
       SELECT index, element, ${STATE.written}, token FROM given ORDER BY index, element COLLATE "C"
       ${MERGE})
     SELECT min(token)::float8 AS first, max(token)::float8 AS last,
            ARRAY(SELECT id::text FROM search_indexes WHERE id = ANY($3) AND mode = 'direct') AS direct
     FROM given`,
    [indexes, elements, [...new Set(indexes)]],
  );
  return queued as QueuedWrites;
}

/**
 * The statement that queues the elements `$2` of the index `$1` in the background, if `condition` holds.
 * Rather than wait for a writer while others wait for it, it fails: see `gaveWay`.
 */
export function backgroundInsert(condition: string): string {
  return `
    INSERT INTO index_work AS w (index, element, state, token)
    SELECT $1::uuid, element, ${STATE.background}, nextval('index_tokens') FROM unnest($2::text[]) element
    WHERE (SELECT set_config('lock_timeout', '100ms', true)) IS NOT NULL AND ${condition}
    ORDER BY element COLLATE "C" ${MERGE}`;
}

/** The statement met a writer's lock, changed nothing, and can be tried again. */
export function gaveWay(error: unknown): boolean {
  return codeOf(error) === '55P03';
}

export async function queueInBackground(
  sql: Sql,
  index: string,
  elements: string[],
): Promise<void> {
  await sql.query(
    backgroundInsert('EXISTS (SELECT FROM search_indexes WHERE id = $1 AND "droppedAt" IS NULL)'),
    [index, elements],
  );
}

/** Queues the page after `fillAfter` and moves the fill past it, unless another indexer has. */
export async function queueFill(
  sql: Sql,
  { id, build, fillAfter }: Build & { fillAfter: string | null },
  elements: string[],
  after: string | undefined,
): Promise<boolean> {
  const moved = await sql.query(
    `WITH moved AS (
       UPDATE search_indexes SET "fillAfter" = $5, "fillScanned" = "fillScanned" + $6,
                                 "fillTotal" = "fillTotal" + greatest(0, "fillScanned" + $6 - "fillTotal")
       WHERE id = $1 AND build = $3 AND "fillAfter" IS NOT DISTINCT FROM $4 AND "droppedAt" IS NULL
       RETURNING 1),
     queued AS (${backgroundInsert('EXISTS (SELECT FROM moved)')})
     SELECT FROM moved`,
    [id, elements, build, fillAfter, after ?? fillAfter, elements.length],
  );
  return moved.length > 0;
}

/** Queues the parked rows whose recheck is due, looking only at the 5,000 that were parked first. */
export async function queueRechecks(sql: Sql, index: string): Promise<void> {
  await sql.query(
    `UPDATE index_work SET state = ${STATE.background}, "recheckAt" = NULL, "queuedAt" = now()
     WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM (
         SELECT ctid, "recheckAt" FROM index_work WHERE state = ${STATE.parked} AND ${ofIndex('$1')}
         ORDER BY token LIMIT (SELECT 5000::bigint) FOR UPDATE SKIP LOCKED) first
       WHERE "recheckAt" <= now()))`,
    [index],
  );
}

/** Wakes the indexers. It follows the commit: inside a transaction, NOTIFY makes all commits take turns. */
export async function announceWork(sql: Sql, index: string): Promise<void> {
  await sql.query('SELECT pg_notify($1, $2)', [WORK_CHANNEL, index]);
}
