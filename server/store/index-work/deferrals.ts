/** Whether the indexes that an engine writes itself may be `deferred`, as the indexer last saw it. */
import { IS_EMBEDDED } from '../../runtime/embedded.ts';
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

/** Why the index `i`, which an engine owns, cannot be deferred. Null when it can. */
export function whyNotDeferredIndex(i: string): string {
  return `coalesce(${i}.refusal, (
    SELECT CASE WHEN graph IS NULL THEN 'No indexer has checked yet how the servers write this index.'
                ELSE "whyNotDeferred" END
    FROM (SELECT) one LEFT JOIN graph_deferrals ON graph = ${i}.graph))`;
}

export interface DeferralFacts {
  embedded: boolean;
  /** All, as one whose agent is lost may still take writes. */
  replicas: string[];
  graphs: { uid: string; name: string; deferral: Deferral | null }[];
}

export async function readDeferralFacts(sql: Sql, cluster: string): Promise<DeferralFacts> {
  const [facts] = await sql.query<DeferralFacts>(
    `SELECT ${IS_EMBEDDED} AS embedded,
       ARRAY(SELECT id FROM replicas WHERE cluster = $1 ORDER BY id) AS replicas,
       (SELECT coalesce(json_agg(json_build_object(
                 'uid', uid, 'name', name, 'deferral', to_jsonb(d) - 'graph' - 'cluster')), '[]')
        FROM graphs g LEFT JOIN graph_deferrals d ON d.graph = g.uid
        WHERE g.cluster = $1 AND phase = 'published') AS graphs`,
    [cluster],
  );
  return facts as DeferralFacts;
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
