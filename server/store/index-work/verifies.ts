/** The life of an index's one verify: asked for, begun, and counted a page at a time. */
import { randomUUID } from 'node:crypto';
import { asMessage } from '../../contract/names.ts';
import type { Sql } from '../database.ts';
import { backgroundInsert } from './enqueue.ts';
import type { AnyIndex, Drift, DriftKind } from './rows.ts';
import { MAY_WRITE } from './sql.ts';

/** The examples that are kept of each kind of drift, so that many of one kind hide no other. */
const EXAMPLES = 20;
const KEPT_EXAMPLES = ['orphaned', 'missing', 'stale']
  .map(
    (kind) =>
      `jsonb_path_query_array(jsonb_path_query_array(examples || $13, '$[*] ? (@.kind == "${kind}")'), '$[0 to ${EXAMPLES - 1}]')`,
  )
  .join(' || ');

const FROM_THE_START = `state = DEFAULT, side = DEFAULT, after = NULL, checked = 0, total = NULL,
  told = false, missing = 0, stale = 0, orphaned = 0, spared = 0, unjudged = 0, examples = DEFAULT, error = NULL,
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
     ON CONFLICT (index) DO UPDATE
     SET routine = v.routine AND v.state = 'done', again = v.again OR NOT (v.state = 'waiting' AND v.repair)`,
    [indexes],
  );
}

/**
 * Begins a slow repair of each engine's index whose last verify was asked for over `everyMs` ago, and has ended.
 * That replaces its result, so a coordinator first gets time to read it, and to put a difference in the history.
 */
export async function beginRoutineRepairs(
  sql: Sql,
  cluster: string,
  everyMs: number,
): Promise<void> {
  const longAgo = `now() - $2::float8 * interval '1 ms'`;
  await sql.query(
    `INSERT INTO index_verifies AS v (index, id, repair, routine)
     SELECT i.id, gen_random_uuid(), true, true FROM search_indexes i LEFT JOIN index_verifies last ON last.index = i.id
     WHERE cluster = $1 AND backend = 'engine' AND "droppedAt" IS NULL AND refusal IS NULL AND NOT paused
       AND phase = 'ready' AND ${MAY_WRITE} AND coalesce(last.state = 'done' AND NOT last.again, true)
       AND coalesce(last."requestedAt", i."createdAt") < ${longAgo}
     ORDER BY i.id
     ON CONFLICT (index) DO UPDATE SET id = excluded.id, repair = true, routine = true, ${FROM_THE_START}
     WHERE v.state = 'done' AND NOT v.again AND v."requestedAt" < ${longAgo}
       AND now() - coalesce(v."finishedAt", v."requestedAt") > CASE
         WHEN v.told OR v.missing + v.stale + v.orphaned <= v.spared THEN interval '3 s' ELSE interval '1 min' END`,
    [cluster, everyMs],
  );
}

/** Says whether this is the first call for a verify, so that one coordinator puts its result in the history. */
export async function markTold(sql: Sql, index: string, id: string): Promise<boolean> {
  const marked = await sql.query(
    'UPDATE index_verifies SET told = true WHERE index = $1 AND id = $2 AND NOT told RETURNING 1',
    [index, id],
  );
  return marked.length > 0;
}

/** Begins the repair that `scheduleRepair` left behind a verify, if that has ended. */
export async function beginScheduledRepair(sql: Sql, index: string): Promise<void> {
  await sql.query(
    `UPDATE index_verifies SET id = gen_random_uuid(), repair = true, routine = false, again = false, ${FROM_THE_START}
     WHERE index = $1 AND again AND state = 'done'`,
    [index],
  );
}

/**
 * Asks the indexers for a verify, which with `repair` also queues what differs, and gives its id. One that
 * is under way and does as much is joined instead. A repair is an operator's word that the index is exclusive.
 */
export async function requestVerify(sql: Sql, index: string, repair: boolean): Promise<string> {
  const id = randomUUID();
  await sql.query(
    `WITH vouched AS (
       UPDATE search_indexes SET exclusive = true WHERE id = $1 AND $3 AND NOT exclusive AND refusal IS NULL
       RETURNING 1)
     INSERT INTO index_verifies AS v (index, id, repair) VALUES ($1, $2, $3)
     ON CONFLICT (index) DO UPDATE
     SET id = $2, repair = $3, routine = false, again = v.again AND NOT $3, ${FROM_THE_START}
     WHERE v.state = 'done' OR v.routine OR ($3 AND NOT v.repair) OR EXISTS (SELECT FROM vouched)`,
    [index, id, repair],
  );
  const [row] = await sql.query<{ id: string }>('SELECT id FROM index_verifies WHERE index = $1', [
    index,
  ]);
  return row?.id ?? id;
}

/** Where a verify has got to. It pages through the graph, and then through the index. */
export interface VerifyPlace {
  side: 'graph' | 'index';
  after: string | null;
}

export interface OpenVerify extends VerifyPlace {
  id: string;
  repair: boolean;
  routine: boolean;
  total: number | null;
}

export interface CheckedPage {
  checked: number;
  drift: Drift[];
  unjudged: number;
  next: VerifyPlace | undefined;
}

export async function readOpenVerify(sql: Sql, index: string): Promise<OpenVerify | undefined> {
  const [verify] = await sql.query<OpenVerify>(
    `SELECT id, repair, routine, side, after, total FROM index_verifies WHERE index = $1 AND state <> 'done'`,
    [index],
  );
  return verify;
}

export async function startVerify(
  sql: Sql,
  index: string,
  id: string,
  total: number,
): Promise<void> {
  await sql.query(
    `UPDATE index_verifies SET state = 'running', total = $3, "startedAt" = now()
     WHERE index = $1 AND id = $2 AND state = 'waiting'`,
    [index, id, total],
  );
}

/**
 * Counts one page, and for a repair queues its drift in the same statement. It does nothing, and says so,
 * when another indexer has counted the page or the index is being rebuilt. No `next` ends the verify.
 * Orphans of an index that is not exclusive may be another graph's documents: they are spared, and listed first.
 */
export async function advanceVerify(
  sql: Sql,
  index: Pick<AnyIndex, 'id' | 'build' | 'exclusive'>,
  verify: OpenVerify,
  { checked, drift, unjudged, next }: CheckedPage,
): Promise<boolean> {
  const count = (kind: DriftKind): number => drift.filter((one) => one.kind === kind).length;
  const queued = drift.filter(({ kind }) => index.exclusive || kind !== 'orphaned');
  const spared = verify.repair ? drift.length - queued.length : 0;
  const moved = await sql.query(
    `WITH moved AS (
       UPDATE index_verifies
       SET side = coalesce($7, side), after = $8, checked = checked + $9, error = NULL,
           missing = missing + $10, stale = stale + $11, orphaned = orphaned + $12, spared = spared + $14,
           unjudged = unjudged + $15, examples = ${KEPT_EXAMPLES},
           total = CASE WHEN $7::text IS NULL THEN checked + $9 ELSE greatest(total, checked + $9) END,
           state = CASE WHEN $7::text IS NULL THEN 'done' ELSE state END,
           "finishedAt" = CASE WHEN $7::text IS NULL THEN now() END
       WHERE index = $1 AND id = $4 AND state = 'running' AND side = $5 AND after IS NOT DISTINCT FROM $6
         AND EXISTS (SELECT FROM search_indexes WHERE id = $1 AND build = $3 AND "droppedAt" IS NULL)
       RETURNING 1),
     queued AS (${backgroundInsert('EXISTS (SELECT FROM moved)')})
     SELECT FROM moved`,
    [
      index.id,
      verify.repair ? queued.map(({ element }) => element) : [],
      index.build,
      ...[verify.id, verify.side, verify.after],
      ...[next?.side ?? null, next?.after ?? null, checked],
      ...[count('missing'), count('stale'), count('orphaned')],
      JSON.stringify(drift.slice(0, EXAMPLES)),
      spared,
      unjudged,
    ],
  );
  return moved.length > 0;
}

export async function recordVerifyError(sql: Sql, index: string, error: string): Promise<void> {
  await sql.query(`UPDATE index_verifies SET error = $2 WHERE index = $1 AND state <> 'done'`, [
    index,
    asMessage(error),
  ]);
}
