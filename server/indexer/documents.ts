import type { Outcome, Page } from '../search/backend.ts';
import type { Claim } from '../store/index-work/claim.ts';
import type { AnyIndex } from '../store/index-work/rows.ts';

export interface PageWanted {
  limit: number;
  after?: string;
}

/**
 * Both sides of the indexes on one backend: what the graph wants, and what the index holds. The queue's
 * duties are the same for every `Document`. Every call can be repeated.
 */
export interface Documents<Index extends AnyIndex = AnyIndex, Document = unknown> {
  /** The most ids in one page of a verify. */
  verifyPage: number;
  /** How long a write may be on its way to the index with nothing queued for it. */
  settleMs: number;
  /** Where a batch costs much however small it is: the least time between claims that empty the queue. */
  gatherMs?: number;

  /**
   * Makes the index hold what the graph has now for the first of the claim's elements, at least one, and
   * gives an outcome for each of those. Nothing is sent after `deadline`, which is on `performance.now()`.
   */
  write(index: Index, claim: Claim, deadline: number, signal: AbortSignal): Promise<Outcome[]>;

  /** For the first of `ids`, at least one. Null where there should be no document. */
  wanted(index: Index, ids: string[], signal: AbortSignal): Promise<(Document | null)[]>;
  held(index: Index, ids: string[], signal: AbortSignal): Promise<(Document | null)[]>;
  same(a: Document | null, b: Document | null): boolean;

  /** About how many ids a scan gives. It only sizes a progress bar. */
  count(index: Index, signal: AbortSignal): Promise<number>;
  /** `last` is where a scan goes on from after its last page, should more elements come. */
  scanGraph(index: Index, page: PageWanted, signal: AbortSignal): Promise<Page & { last?: string }>;
  /** A page of `scanGraph` with all that is `wanted` of it, where that is cheaper than asking for each. */
  sweepGraph?(
    index: Index,
    page: PageWanted,
    signal: AbortSignal,
  ): Promise<(Page & { wanted: (Document | null)[] }) | undefined>;
  scanIndex(index: Index, page: PageWanted, signal: AbortSignal): Promise<Page>;

  /** Absent where the engine makes the indexes. */
  create?(index: Index, signal: AbortSignal): Promise<void>;
  /** The backend said that it has no such index. */
  missing(index: Index, build: number): Promise<void>;
  /** Removes what is ours of a dropped index, so that no late write reaches it. */
  drop(id: string, signal: AbortSignal): Promise<void>;
}

export const LEASE_RAN_OUT = 'The lease ran out before the batch could be written.';
