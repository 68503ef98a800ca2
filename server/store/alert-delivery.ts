import type { Sql } from './database.ts';
import { plain } from './plain.ts';

/** What a destination was last told of an alert. */
export interface Receipt {
  alert: string;
  status: 'firing' | 'resolved';
  recurrences: number;
  sentAt: string;
}

/**
 * Takes or renews the right to send to a destination. Gives the time at which the destination was first
 * configured, or undefined while another coordinator has that right.
 */
export async function claimDestination(
  sql: Sql,
  key: string,
  holder: string,
  ms: number,
): Promise<string | undefined> {
  const [row] = await sql.query<{ createdAt: Date }>(
    `INSERT INTO alert_destinations AS held (key, holder, "expiresAt", "createdAt")
     VALUES ($1, $2, now() + $3 * interval '1 millisecond', now())
     ON CONFLICT (key) DO UPDATE SET holder = excluded.holder, "expiresAt" = excluded."expiresAt"
     WHERE held.holder = excluded.holder OR held."expiresAt" <= now()
     RETURNING "createdAt"`,
    [key, holder, ms],
  );
  return row?.createdAt.toISOString();
}

export async function releaseDestination(sql: Sql, key: string, holder: string): Promise<void> {
  await sql.query(
    'UPDATE alert_destinations SET "expiresAt" = now() WHERE key = $1 AND holder = $2',
    [key, holder],
  );
}

export interface DeliveryFailure {
  name: string;
  reason: string;
  since: string;
}

/** Null when a call has succeeded. A failure keeps the time at which it began. */
export async function noteFailure(
  sql: Sql,
  key: string,
  failure: DeliveryFailure | null,
): Promise<void> {
  await sql.query(
    `UPDATE alert_destinations SET failure = $2::jsonb || coalesce(failure - 'reason', '{}')
     WHERE key = $1 AND ($2::jsonb IS NOT NULL OR failure IS NOT NULL)`,
    [key, failure],
  );
}

/** Gives the failure, or null, of each destination that a coordinator now sends alerts to. */
export async function readFailures(sql: Sql): Promise<(DeliveryFailure | null)[]> {
  const rows = await sql.query<{ failure: DeliveryFailure | null }>(
    `SELECT failure FROM alert_destinations WHERE "expiresAt" > now() AND key NOT LIKE 'heartbeat-%' ORDER BY key`,
  );
  return rows.map(({ failure }) => failure);
}

/** By alert. */
export async function readReceipts(sql: Sql, key: string): Promise<Map<string, Receipt>> {
  const rows = await sql.query<Receipt>(
    'SELECT alert, status, recurrences, "sentAt" FROM alert_receipts WHERE destination = $1',
    [key],
  );
  return new Map(rows.map((row) => [row.alert, plain<Receipt>(row)]));
}

/**
 * A sender that was replaced while its call was under way writes too: its message did go out, and if
 * that left the destination out of date, the receipt makes the new sender put it right.
 */
export async function writeReceipts(sql: Sql, key: string, receipts: Receipt[]): Promise<void> {
  await sql.query(
    `INSERT INTO alert_receipts SELECT * FROM json_populate_recordset(NULL::alert_receipts, $1)
     ON CONFLICT (destination, alert) DO UPDATE SET
       status = excluded.status, recurrences = excluded.recurrences, "sentAt" = excluded."sentAt"`,
    [JSON.stringify(receipts.map((receipt) => ({ ...receipt, destination: key })))],
  );
}

/** Deletes what is left of expired alerts, and of destinations that nobody has had for a week. */
export async function pruneDelivery(sql: Sql): Promise<void> {
  await sql.query(
    `WITH gone AS (
       DELETE FROM alert_destinations WHERE "expiresAt" < now() - interval '7 days' RETURNING key)
     DELETE FROM alert_receipts
     WHERE destination IN (SELECT key FROM gone) OR NOT EXISTS (SELECT FROM alerts WHERE id = alert)`,
  );
}
