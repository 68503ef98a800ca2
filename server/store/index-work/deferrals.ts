/** Whether the indexes that an engine writes itself may be `deferred`, as the indexer last saw it. */
import type { Sql } from '../database.ts';

export interface Deferral {
  /** Null when nothing that was seen stands in the way. */
  whyNotDeferred: string | null;
  /** The replicas that send the graph's index writes to a shield. */
  shielded: string[];
  shieldAddresses: string[];
}

/** True when every write to the index `i` goes to a shield and is queued there, as far as is known. */
export function fullyDeferred(i: string): string {
  return `(${i}.mode = 'deferred' AND EXISTS (
    SELECT FROM graph_deferrals WHERE graph = ${i}.graph AND "whyNotDeferred" IS NULL))`;
}

export async function readDeferral(sql: Sql, graph: string): Promise<Deferral | undefined> {
  const [row] = await sql.query<Deferral>(
    'SELECT "whyNotDeferred", shielded, "shieldAddresses" FROM graph_deferrals WHERE graph = $1',
    [graph],
  );
  return row;
}

export async function saveDeferral(
  sql: Sql,
  { cluster, uid }: { cluster: string; uid: string },
  { whyNotDeferred, shielded, shieldAddresses }: Deferral,
): Promise<void> {
  await sql.query(
    `INSERT INTO graph_deferrals (graph, cluster, "whyNotDeferred", shielded, "shieldAddresses")
     VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (graph) DO UPDATE SET "whyNotDeferred" = $3, shielded = $4, "shieldAddresses" = $5`,
    [uid, cluster, whyNotDeferred, shielded, shieldAddresses],
  );
}

/** Deletes the rows of graphs that are gone. */
export async function sweepDeferrals(sql: Sql, cluster: string): Promise<void> {
  await sql.query(
    `DELETE FROM graph_deferrals d
     WHERE cluster = $1 AND NOT EXISTS (SELECT FROM graphs WHERE uid = d.graph)`,
    [cluster],
  );
}
