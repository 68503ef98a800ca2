import type { Sql } from '../database.ts';

/**
 * Whether an attempt is still its operation's. The answer holds only while the caller has the graph
 * alone: an attempt that replaces this one then waits for the lock, and so comes after it.
 */
export async function isCurrentAttempt(
  sql: Sql,
  { id, attempt }: { id: string; attempt: number },
): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM operations WHERE id = $1 AND attempt = $2 AND status->>'state' = 'running'`,
    [id, attempt],
  );
  return rows.length > 0;
}
