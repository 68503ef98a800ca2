import type { Sql } from '../database.ts';
import { firstById, TABLES } from './rows.ts';
import type { ElementKind } from './rows.ts';

const BATCH = 5000;

/**
 * Deletes a graph's vertices or edges, or those of one label, in statements of bounded size. Nothing may
 * be writing them: the graph is dropped, or the caller has it alone.
 */
export async function purgeElements(
  sql: Sql,
  { uid, kind, label }: { uid: string; kind: ElementKind; label?: number },
  signal: AbortSignal,
): Promise<void> {
  // Going on from the last id spares each batch a walk over the dead rows of those before it.
  let after: string | null = '';
  while (after !== null) {
    signal.throwIfAborted();
    const rows: { last: string | null }[] = await sql.query(
      `WITH deleted AS (
         DELETE FROM ${TABLES[kind]} WHERE ctid = ANY(ARRAY(
           SELECT ctid FROM ${TABLES[kind]}
           WHERE graph = $1 AND id > $2 AND ($3::int IS NULL OR label = $3)
           ${firstById(BATCH)} FOR UPDATE))
         RETURNING id)
       SELECT max(id) AS last FROM deleted`,
      [uid, after, label ?? null],
    );
    after = rows[0]?.last ?? null;
  }
}

export async function purgeGraph(sql: Sql, uid: string, signal: AbortSignal): Promise<void> {
  await purgeElements(sql, { uid, kind: 'edge' }, signal);
  await purgeElements(sql, { uid, kind: 'vertex' }, signal);
}
