import type { LogGap } from '../contract/indexes/protection.ts';
import type { EngineIndex } from '../store/index-work/rows.ts';

/** From `from`, and before `to`. Times are whole milliseconds since 1970. */
export interface Stretch {
  from: number;
  to: number;
}

/** How one graph is logged, as its servers have it now. */
export interface LogTerms {
  /** Why some commits may be missing from the log, or null. */
  gap: LogGap | null;
  /** False when there is nothing to read, or no safe way to read it. */
  readable: boolean;
  /** By this long after its time, a transaction's entries and data have all landed, or never will. */
  commitMs: number;
  /** How long entries are kept; null for ever. */
  keptMs: number | null;
  /**
   * Each server of the cluster, with when it started; null for one that did not answer. One that has restarted or
   * left may have died in a batch load, which the log does not show.
   */
  servers: Record<string, number | null>;
}

export interface LoggedTransaction {
  /** When it was logged, which is before any of its data was written. */
  at: number;
  /** When it was logged as complete in both the graph and the indexes. Null if not in this page. */
  settledAt: number | null;
}

export interface LogPage {
  /** The page has every entry before this that had appeared. It is after `from`, and `to` at most. */
  until: number;
  transactions: LoggedTransaction[];
}

/** Where to go on: at the transactions of this time, less their first `skip` changes. */
export interface TouchedPlace {
  at: number;
  skip: number;
}

export interface TouchedPage {
  /** For each of the indexes asked about, the distinct elements whose documents may have changed. */
  elements: string[][];
  next: TouchedPlace | null;
}

/** Indexes of one graph: at least one. */
export type FollowedIndexes = readonly Pick<EngineIndex, 'definition'>[];

/**
 * Where an indexer reads the write-ahead log of an engine that writes its own indexes. It keeps no place of
 * its own. Every call can be repeated, has a deadline, and answers with a bounded page.
 */
export interface Follow {
  /**
   * It may be a few seconds old, so it is cheap to ask for each graph at each read. `now` is by the clock
   * that the log is read by.
   */
  terms(indexes: FollowedIndexes, now: number, signal: AbortSignal): Promise<LogTerms>;

  transactions(indexes: FollowedIndexes, stretch: Stretch, signal: AbortSignal): Promise<LogPage>;

  /** What the transactions at `times` changed, from `place` on. The times are distinct, and rise. */
  touched(
    indexes: FollowedIndexes,
    times: readonly number[],
    place: TouchedPlace,
    signal: AbortSignal,
  ): Promise<TouchedPage>;
}
