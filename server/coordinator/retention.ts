import { pruneDelivery } from '../store/alert-delivery.ts';
import type { Sql } from '../store/database.ts';
import { compactEvents } from '../store/events.ts';
import { pruneBuried } from '../store/graph-data/graphs.ts';
import { pruneSamples } from '../store/index-work/samples.ts';
import { pruneLeases } from '../store/leases.ts';
import { pruneReports } from '../store/queries/reports.ts';
import { pruneTallies } from '../store/queries/tallies.ts';
import { pruneSecrets } from '../store/secrets.ts';

/** How much history is kept. Where coordinators differ, the shortest holds. */
export interface Retention {
  events: number;
  eventMs: number;
  sampleMs: number;
  /** For alerts that have resolved. */
  alertMs: number;
  /** For the tombstones of dropped names, and of the built-in server's storage. */
  dropMs: number;
}

/** Deletes a batch of each kind of row that is past its time. `now` is the database's. */
export async function pruneHistory(sql: Sql, retention: Retention, now: number): Promise<void> {
  const ago = (ms: number): string => new Date(now - ms).toISOString();
  await compactEvents(sql, retention.events, ago(retention.eventMs));
  await pruneSamples(sql, ago(retention.sampleMs));
  await pruneBuried(sql, ago(retention.dropMs));
  await pruneTallies(sql, now);
  await pruneReports(sql, now);
  await pruneLeases(sql);
  await pruneSecrets(sql);
  await pruneDelivery(sql);
}
