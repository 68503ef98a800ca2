import { backoffMs } from '../runtime/backoff.ts';
import type { IndexerSettings } from './context.ts';

const RETRY = { firstMs: 100, maxMs: 5000 };
const SMALLEST = 10;

/** How hard one index is pressed. */
export interface Pace {
  batch: number;
  /** Batches in a row of which the index took nothing. */
  failures: number;
}

export interface BatchResult {
  claimed: number;
  /** Fewer than were claimed when the documents are large. */
  read: number;
  /** The items that the index answered for good, and those to be tried again. */
  answered: number;
  failed: number;
  /** Why the first of those that failed did. */
  error?: string;
}

/** A batch halves when any of it fails, shrinks to what fitted in memory, and otherwise doubles. */
export function nextPace(pace: Pace, result: BatchResult, largest: number): Pace {
  const { claimed, read, answered, failed } = result;
  const failures = failed > 0 && answered === 0 ? pace.failures + 1 : 0;
  const batch =
    failed > 0
      ? Math.max(SMALLEST, Math.floor(pace.batch / 2))
      : read < claimed
        ? read
        : pace.batch * 2;
  return { batch: Math.max(1, Math.min(largest, batch)), failures };
}

/** An index that is failing gets one batch at a time. */
export function batchesAtOnce(
  pace: Pace,
  { concurrency }: Pick<IndexerSettings, 'concurrency'>,
): number {
  return pace.failures > 0 ? 1 : concurrency;
}

export function retryPauseMs(failures: number): number {
  return backoffMs(RETRY, failures);
}
