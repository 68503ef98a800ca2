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

export interface Heartbeat extends Holder, WatchHealth {
  traffic: Lease['traffic'];
  /** How long the coordinator has kept it, which is no lag of its holder's. */
  keptMs: number;
}

/**
 * Records heartbeats, at most one for each holder. A position that is not in this history acknowledges nothing. The
 * head bounds the search for what was missed only so that the planner, whatever its statistics, expects a short range.
 */
export async function renewLeases(sql: Sql, heartbeats: Heartbeat[], ms: number): Promise<Lease[]> {
  const [row] = await sql.query<{ leases: Lease[] }>(
    `WITH renewed AS (
       INSERT INTO leases (cluster, role, id, "seenAt", "expiresAt", connected, reconnects, revision, "lagMs", traffic)
       SELECT beat.cluster, role, beat.id, now(), ${fromNow('$2')}, connected, reconnects, seen.revision, coalesce((
           SELECT least(greatest(extract(epoch FROM now() - at) * 1000 - "keptMs", 0), 2e9) FROM events
           WHERE revision > seen.revision AND revision <= (SELECT revision FROM head)
             AND cluster = beat.cluster AND kind IN ('cluster', 'replica', 'graph')
           ORDER BY revision LIMIT 1), 0), traffic
       FROM json_to_recordset($1) beat(cluster text, role text, id text, connected boolean, reconnects int,
                                       position json, traffic jsonb, "keptMs" float8),
            LATERAL (SELECT coalesce((SELECT revision FROM events WHERE revision = (position ->> 'revision')::bigint
                                      AND id = (position ->> 'id')::uuid), 0) AS revision OFFSET 0) seen
       -- Two coordinators then lock rows in the same order.
       ORDER BY 1, 2, 3
       ON CONFLICT (cluster, role, id) DO UPDATE SET
         "seenAt" = excluded."seenAt", "expiresAt" = excluded."expiresAt", connected = excluded.connected,
         reconnects = excluded.reconnects, revision = excluded.revision, "lagMs" = excluded."lagMs",
         traffic = excluded.traffic
       RETURNING ${LEASE})
     SELECT coalesce(json_agg(renewed), '[]') AS leases FROM renewed`,
    [JSON.stringify(heartbeats), ms],
  );
  return row?.leases ?? [];
}

export async function shortenLease(sql: Sql, holder: Holder, ms: number): Promise<void> {
  await sql.query(
    `UPDATE leases SET "expiresAt" = least("expiresAt", ${fromNow('$4')}) WHERE ${HOLDER}`,
    [holder.cluster, holder.role, holder.id, ms],
  );
}

export interface Reading {
  /** The database's time, by which the leases are judged. */
  now: number;
  leases: Lease[];
  /** The id of the last event, which spares an idle coordinator a second statement. */
  head: string;
}

export async function readLeases(sql: Sql): Promise<Reading> {
  const [row] = await sql.query<Reading>(
    `SELECT floor(extract(epoch FROM now()) * 1000)::float8 AS now, id AS head,
       (SELECT coalesce(json_agg(lease), '[]') FROM (SELECT ${LEASE} FROM leases) lease) AS leases
     FROM head`,
  );
  if (!row) throw new Error('The table head has lost its row.');
  return row;
}

/** Deletes the leases of replicas and gateways that have been forgotten. */
export async function pruneLeases(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM leases WHERE "expiresAt" < now() AND (role, cluster, id) NOT IN (
       SELECT 'replica', cluster, id FROM replicas UNION ALL SELECT 'gateway', cluster, id FROM gateways)`,
  );
}
