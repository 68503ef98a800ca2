import type { Vitals, WatchHealth } from '../contract/replica.ts';
import type { Sql } from './database.ts';
import { plain } from './plain.ts';

export type Holder = Pick<Vitals, 'cluster' | 'role' | 'id'>;
export type Lease = Vitals & { expiresAt: string };

type Row = Omit<Lease, 'revision'> & { revision: string };

const HOLDER = 'cluster = $1 AND role = $2 AND id = $3';
const fromNow = (parameter: string): string => `now() + ${parameter} * interval '1 millisecond'`;
const leaseOf = (row: Row): Lease => plain({ ...row, revision: Number(row.revision) });

/** Records a heartbeat. A position that is not in this history acknowledges nothing. */
export async function renewLease(
  sql: Sql,
  holder: Holder,
  watch: WatchHealth,
  ms: number,
  traffic: Lease['traffic'],
): Promise<Lease[]> {
  const { connected, reconnects, position } = watch;
  const rows = await sql.query<Row>(
    `WITH seen AS (SELECT coalesce((SELECT revision FROM events WHERE revision = $7 AND id = $8), 0) AS revision)
     INSERT INTO leases (cluster, role, id, "seenAt", "expiresAt", connected, reconnects, revision, "lagMs", traffic)
     SELECT $1, $2, $3, now(), ${fromNow('$4')}, $5, $6, seen.revision, coalesce((
         SELECT least(greatest(extract(epoch FROM now() - at), 0) * 1000, 2e9) FROM events
         WHERE revision > seen.revision AND cluster = $1 AND kind IN ('cluster', 'replica', 'graph')
         ORDER BY revision LIMIT 1), 0), $9
     FROM seen
     ON CONFLICT (cluster, role, id) DO UPDATE SET
       "seenAt" = excluded."seenAt", "expiresAt" = excluded."expiresAt", connected = excluded.connected,
       reconnects = excluded.reconnects, revision = excluded.revision, "lagMs" = excluded."lagMs",
       traffic = excluded.traffic
     RETURNING *`,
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
  return rows.map(leaseOf);
}

export async function shortenLease(sql: Sql, holder: Holder, ms: number): Promise<void> {
  await sql.query(
    `UPDATE leases SET "expiresAt" = least("expiresAt", ${fromNow('$4')}) WHERE ${HOLDER}`,
    [holder.cluster, holder.role, holder.id, ms],
  );
}

/** Every lease, and the database's time, by which they are judged. */
export async function readLeases(sql: Sql): Promise<{ now: number; leases: Lease[] }> {
  const rows = await sql.query<{ now: Date } & (Row | { id: null })>(
    'SELECT now(), leases.* FROM head LEFT JOIN leases ON true',
  );
  let now = Date.now();
  const leases = rows.flatMap(({ now: at, ...row }) => {
    now = at.getTime();
    return row.id === null ? [] : [leaseOf(row)];
  });
  return { now, leases };
}

/** Deletes the leases of replicas and gateways that have been forgotten. */
export async function pruneLeases(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM leases WHERE "expiresAt" < now() AND (role, cluster, id) NOT IN (
       SELECT 'replica', cluster, id FROM replicas UNION ALL SELECT 'gateway', cluster, id FROM gateways)`,
  );
}
