import { asMessage } from '../../contract/names.ts';
import type { Sql } from '../database.ts';
import type { Build } from './catalog.ts';
import { backgroundInsert } from './enqueue.ts';
import type { Drift, DriftKind } from './rows.ts';

const EXAMPLES = 20;

/** Where a verify has got to. It pages through the graph, and then through the index. */
export interface VerifyPlace {
  side: 'graph' | 'index';
  after: string | null;
}

export interface OpenVerify extends VerifyPlace {
  id: string;
  repair: boolean;
  total: number | null;
}

export async function readOpenVerify(sql: Sql, index: string): Promise<OpenVerify | undefined> {
  const [verify] = await sql.query<OpenVerify>(
    `SELECT id, repair, side, after, total FROM index_verifies WHERE index = $1 AND state <> 'done'`,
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
 */
export async function advanceVerify(
  sql: Sql,
  index: Build,
  verify: OpenVerify,
  { checked, drift, next }: { checked: number; drift: Drift[]; next: VerifyPlace | undefined },
): Promise<boolean> {
  const count = (kind: DriftKind): number => drift.filter((one) => one.kind === kind).length;
  const moved = await sql.query(
    `WITH moved AS (
       UPDATE index_verifies
       SET side = coalesce($7, side), after = $8, checked = checked + $9, error = NULL,
           missing = missing + $10, stale = stale + $11, orphaned = orphaned + $12,
           examples = jsonb_path_query_array(examples || $13::jsonb, '$[0 to ${EXAMPLES - 1}]'),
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
      verify.repair ? drift.map(({ element }) => element) : [],
      index.build,
      ...[verify.id, verify.side, verify.after],
      ...[next?.side ?? null, next?.after ?? null, checked],
      ...[count('missing'), count('stale'), count('orphaned')],
      JSON.stringify(drift.slice(0, EXAMPLES)),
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
