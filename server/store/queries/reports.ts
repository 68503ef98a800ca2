import { limits } from '../../contract/limits.ts';
import type {
  OpenRequest,
  SlowRequestView,
  StopOrder,
  StopOutcome,
} from '../../contract/queries/requests.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import { UNFLUSHED } from '../database.ts';
import type { Database, Sql } from '../database.ts';
import { addWindow, FINE_KEPT_MS } from './tallies.ts';

export interface Reporter {
  cluster: string;
  gateway: string;
}

/** Keeps what a gateway reports, and gives the stops that it has yet to carry out. */
export function keepReport(
  database: Database,
  { cluster, gateway }: Reporter,
  { open, unlisted, window, stopped }: RouteRequest<'reportQueries'>['body'],
  now: number,
): Promise<StopOrder[]> {
  return database.transaction(async (sql) => {
    const [{ lastWindow = null } = {}] = await sql.query<{ lastWindow?: string | null }>(
      `INSERT INTO query_reports SELECT $1, $2, now(), $3, $4 WHERE ${UNFLUSHED} ON CONFLICT (cluster, gateway)
       DO UPDATE SET at = excluded.at, open = excluded.open, unlisted = excluded.unlisted RETURNING "lastWindow"`,
      [cluster, gateway, JSON.stringify(open), unlisted],
    );
    if (window && window.id !== lastWindow) {
      // The gateway's clock keeps its windows apart, unless it is far off.
      const at = Math.min(Math.max(Date.parse(window.at), now - FINE_KEPT_MS), now);
      await addWindow(sql, cluster, window, at);
      const slow = window.slow
        .map((one) => ({ ...one, gateway }))
        .sort((a, b) => a.at.localeCompare(b.at));
      await sql.query(
        `WITH noted AS (UPDATE query_reports SET "lastWindow" = $3 WHERE cluster = $1 AND gateway = $2)
         INSERT INTO slow_requests (cluster, graph, at, request)
         SELECT $1, value ->> 'graph', now(), value FROM json_array_elements($4)`,
        [cluster, gateway, window.id, JSON.stringify(slow)],
      );
    }
    return sql.query<StopOrder>(
      `WITH done AS (UPDATE query_stops stop SET outcome = told.outcome FROM json_to_recordset($3) AS told(id text, outcome text)
         WHERE cluster = $1 AND stop.id = told.id AND stop.outcome IS NULL RETURNING stop.id)
       SELECT id, "by" FROM query_stops WHERE cluster = $1 AND gateway = $2 AND outcome IS NULL AND id NOT IN (SELECT id FROM done)`,
      [cluster, gateway, JSON.stringify(stopped)],
    );
  });
}

export interface Report {
  gateway: string;
  ageMs: number;
  open: OpenRequest[];
  unlisted: number;
}

export function readReports(sql: Sql, cluster: string): Promise<Report[]> {
  return sql.query(
    `SELECT gateway, round(extract(epoch FROM now() - at) * 1000)::float8 AS "ageMs", open, unlisted
     FROM query_reports WHERE cluster = $1`,
    [cluster],
  );
}

/** It can be repeated, and gives the outcome once the gateway has told it. */
export async function orderStop(
  sql: Sql,
  { cluster, gateway }: Reporter,
  { id, by }: StopOrder,
): Promise<StopOutcome | null> {
  const [row] = await sql.query<{ outcome: StopOutcome | null }>(
    `WITH ordered AS (INSERT INTO query_stops VALUES ($1, $2, $3, $4, now()) ON CONFLICT DO NOTHING)
     SELECT outcome FROM query_stops WHERE cluster = $1 AND id = $2`,
    [cluster, id, gateway, by],
  );
  return row?.outcome ?? null;
}

/** Newest first. */
export async function readSlow(
  sql: Sql,
  filter: { cluster: string; graph?: string; before?: number; limit: number },
): Promise<SlowRequestView[]> {
  const rows = await sql.query<{ id: number; request: SlowRequestView }>(
    `SELECT id::float8, request FROM slow_requests slow
     WHERE cluster = $1 AND graph = coalesce($2, graph) AND slow.id < $3 ORDER BY slow.id DESC LIMIT $4`,
    [filter.cluster, filter.graph ?? null, filter.before ?? Number.MAX_SAFE_INTEGER, filter.limit],
  );
  return rows.map(({ id, request }) => ({ ...request, id }));
}

export async function pruneReports(sql: Sql, now: number): Promise<void> {
  await sql.query(
    `WITH stops AS (DELETE FROM query_stops WHERE at < now() - interval '10 minutes'),
       reports AS (DELETE FROM query_reports WHERE at < $1 AND (cluster, gateway) NOT IN (SELECT cluster, id FROM gateways))
     DELETE FROM slow_requests WHERE id IN (
       SELECT id FROM (SELECT id, at, row_number() OVER (PARTITION BY cluster ORDER BY id DESC) FROM slow_requests) kept
       WHERE at < $1 OR row_number > $2)`,
    [new Date(now - limits.queriesKeptMs).toISOString(), limits.slowRequests],
  );
}

export async function forgetQueries(sql: Sql, cluster: string): Promise<void> {
  for (const table of [
    'query_reports',
    'query_stops',
    'query_tallies',
    'query_shapes',
    'slow_requests',
  ])
    await sql.query(`DELETE FROM ${table} WHERE cluster = $1`, [cluster]);
}
