import type { Sql } from '../database.ts';

/**
 * Whether an attempt still has the work on a graph. The answer holds only while the caller has the graph
 * alone: an attempt that replaces this one then waits for the lock, and so comes after it.
 */
export async function holdsWork(
  sql: Sql,
  uid: string,
  work: { id: string; attempt: number },
): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM graphs WHERE uid = $1 AND work->>'id' = $2 AND work->>'attempt' = $3`,
    [uid, work.id, String(work.attempt)],
  );
  return rows.length > 0;
}
