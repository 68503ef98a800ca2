import { firstById, TABLES } from './rows.ts';
import type { ElementKind, Identity } from './rows.ts';
import type { Scope } from './scope.ts';

const BATCH = 5000;

type Target = Omit<Scope, 'version'>;

/**
 * Deletes a graph's vertices or edges, or those of one label, in statements of bounded size. Nothing may
 * be writing them: the graph is dropped, or the caller has it alone.
 */
export async function purgeElements(
  { sql, uid, touched }: Target,
  { kind, label }: { kind: ElementKind; label?: number },
  signal: AbortSignal,
): Promise<void> {
  // Going on from the last id spares each batch a walk over the dead rows of those before it.
  let after: string | undefined = '';
  while (after !== undefined) {
    signal.throwIfAborted();
    const rows: Identity[] = await sql.query(
      `WITH deleted AS (
         DELETE FROM ${TABLES[kind]} WHERE ctid = ANY(ARRAY(
           SELECT ctid FROM ${TABLES[kind]}
           WHERE graph = $1 AND id > $2 AND ($3::int IS NULL OR label = $3)
           ${firstById(BATCH)} FOR UPDATE))
         RETURNING id, label)
       SELECT * FROM deleted ORDER BY id DESC LIMIT $4`,
      [uid, after, label ?? null, touched?.covers(kind) ? BATCH : 1],
    );
    touched?.note(kind, rows);
    await touched?.queue(sql);
    after = rows[0]?.id;
  }
}

export async function purgeGraph(target: Target, signal: AbortSignal): Promise<void> {
  await purgeElements(target, { kind: 'edge' }, signal);
  await purgeElements(target, { kind: 'vertex' }, signal);
}
