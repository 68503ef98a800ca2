import type { Vitals, WatchHealth } from '../contract/replica.ts';
import type { Sql } from './database.ts';
import { isoText } from './plain.ts';

export type Holder = Pick<Vitals, 'cluster' | 'role' | 'id'>;
export type Lease = Vitals & { expiresAt: string };

const HOLDER = 'cluster = $1 AND role = $2 AND id = $3';
const fromNow = (parameter: string): string => `now() + ${parameter} * interval '1 millisecond'`;

/** Leases are most of what an idle coordinator reads, so they come as they are kept in memory. */
const LEASE = `cluster, role, id, connected, reconnects, revision::float8, "lagMs", traffic,
  ${isoText('"seenAt"')} AS "seenAt", ${isoText('"expiresAt"')} AS "expiresAt"`;

/**
 * Records a heartbeat. A position that is not in this history acknowledges nothing. The head bounds the search
 * for what was missed only so that the planner, whatever its statistics, expects a short range.
 */
export async function renewLease(
  sql: Sql,
  holder: Holder,
  watch: WatchHealth,
  ms: number,
  traffic: Lease['traffic'],
): Promise<Lease[]> {
  const { connected, reconnects, position } = watch;
  return sql.query<Lease>(
    `WITH seen AS (SELECT coalesce((SELECT revision FROM events WHERE revision = $7 AND id = $8), 0) AS revision)
     INSERT INTO leases (cluster, role, id, "seenAt", "expiresAt", connected, reconnects, revision, "lagMs", traffic)
     SELECT $1, $2, $3, now(), ${fromNow('$4')}, $5, $6, seen.revision, coalesce((
         SELECT least(greatest(extract(epoch FROM now() - at), 0) * 1000, 2e9) FROM events
         WHERE revision > seen.revision AND revision <= (SELECT revision FROM head)
           AND cluster = $1 AND kind IN ('cluster', 'replica', 'graph')
         ORDER BY revision LIMIT 1), 0), $9
     FROM seen
     ON CONFLICT (cluster, role, id) DO UPDATE SET
       "seenAt" = excluded."seenAt", "expiresAt" = excluded."expiresAt", connected = excluded.connected,
       reconnects = excluded.reconnects, revision = excluded.revision, "lagMs" = excluded."lagMs",
       traffic = excluded.traffic
     RETURNING ${LEASE}`,
    [
      holder.cluster,
      holder.role,
      holder.id,
      ms,
      connected,
      reconnects,
      position?.revision,
      position?.id,
      traffic && JSON.stringify(traffic),
    ],
  );
}

export async function shortenLease(sql: Sql, holder: Holder, ms: number): Promise<void> {
  await sql.query(
    `UPDATE leases SET "expiresAt" = least("expiresAt", ${fromNow('$4')}) WHERE ${HOLDER}`,
    [holder.cluster, holder.role, holder.id, ms],
  );
}

/** Every lease, and the database's time, by which they are judged. */
export async function readLeases(sql: Sql): Promise<{ now: number; leases: Lease[] }> {
  const [row] = await sql.query<{ now: Date; leases: Lease[] }>(
    `SELECT now(), coalesce(json_agg(lease), '[]') AS leases FROM (SELECT ${LEASE} FROM leases) lease`,
    [],
    { keepPlan: true },
  );
  return { now: row?.now.getTime() ?? Date.now(), leases: row?.leases ?? [] };
}

/** Deletes the leases of replicas and gateways that have been forgotten. */
export async function pruneLeases(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM leases WHERE "expiresAt" < now() AND (role, cluster, id) NOT IN (
       SELECT 'replica', cluster, id FROM replicas UNION ALL SELECT 'gateway', cluster, id FROM gateways)`,
  );
}
