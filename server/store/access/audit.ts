import type { AuditEntry } from '../../contract/api/access.ts';
import { HIDDEN } from '../../contract/schema/spec.ts';
import { hashOf } from '../../runtime/credentials.ts';
import { UNFLUSHED } from '../database.ts';
import type { Sql } from '../database.ts';
import { plain } from '../plain.ts';

export type NewEntry = Pick<AuditEntry, 'actor' | 'action'> &
  Partial<Omit<AuditEntry, 'id' | 'at'>>;

export interface AuditFilter {
  cluster?: string | undefined;
  actor?: string | undefined;
  action?: string | undefined;
  before?: number | undefined;
  limit: number;
}

const PRUNE_BATCH = 10_000;

/** Gives the entry's id. */
export function record(sql: Sql, entry: NewEntry): Promise<number> {
  return insert(sql, entry, 'true');
}

/**
 * As `record`, for a change that is about to run. The database's log is written in order, so the entry is
 * on disk as soon as the change is, and needs no wait of its own.
 */
export function recordAhead(sql: Sql, entry: NewEntry): Promise<number> {
  return insert(sql, entry, UNFLUSHED);
}

/** A subject that is a token's secret is hidden: its finder may try to revoke it by that, and viewers read the trail. */
async function insert(sql: Sql, entry: NewEntry, condition: string): Promise<number> {
  const { actor, token, address, action, cluster, subject, detail, status } = entry;
  const [row] = await sql.query<{ id: string }>(
    `INSERT INTO audit_entries (at, actor, token, address, action, cluster, subject, detail, status)
     SELECT now(), $1, $2, $3, $4, $5,
       CASE WHEN EXISTS (SELECT FROM tokens WHERE hash = $9) THEN '${HIDDEN}' ELSE $6 END, $7, $8
     WHERE ${condition} RETURNING id`,
    [actor, token, address, action, cluster, subject, detail, status, hashOf(subject ?? '')],
  );
  return Number(row?.id);
}

export async function recordOutcome(sql: Sql, id: number, status: number): Promise<void> {
  await sql.query(`UPDATE audit_entries SET status = $2 WHERE id = $1 AND ${UNFLUSHED}`, [
    id,
    status,
  ]);
}

/** Newest first. */
export async function listAudit(sql: Sql, filter: AuditFilter): Promise<AuditEntry[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT * FROM audit_entries
     WHERE ($1::text IS NULL OR cluster = $1 OR cluster IS NULL)
       AND ($2::text IS NULL OR strpos(lower(actor), lower($2)) > 0) AND ($3::text IS NULL OR action = $3)
       AND ($4::bigint IS NULL OR id < $4)
     ORDER BY id DESC LIMIT $5`,
    [filter.cluster, filter.actor, filter.action, filter.before, filter.limit],
  );
  return rows.map((row) => plain<AuditEntry>({ ...row, id: Number(row.id) }));
}

/** Deletes a batch of the entries that are older than `keepMs`. */
export async function pruneAudit(sql: Sql, keepMs: number): Promise<void> {
  await sql.query(
    `DELETE FROM audit_entries WHERE id IN (SELECT id FROM audit_entries
       WHERE at < now() - $1 * interval '1 ms' LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED)`,
    [keepMs],
  );
}
