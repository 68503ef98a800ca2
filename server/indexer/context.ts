import type { Log } from '../runtime/log.ts';
import type { Sql } from '../store/database.ts';
import type { Documents } from './documents.ts';
import type { IndexerMetrics } from './metrics.ts';

export interface IndexerSettings {
  /** How long a claim lasts, and so how long a dead indexer's items wait. */
  leaseMs: number;
  /** The most items in one claim. */
  batch: number;
  /** The batches of one index that may be under way at once. */
  concurrency: number;
  pollMs: number;
  /** How long after a write was given up its items are written again. */
  recheckMs: number;
  /** Items a second, for each verify. */
  verifyRate: number;
  /** The same, for one that began by the schedule. */
  routineRate: number;
}

/** What the work on one index needs. */
export interface Context {
  sql: Sql;
  documents: Documents;
  settings: IndexerSettings;
  metrics: IndexerMetrics;
  log: Log;
  signal: AbortSignal;
}
