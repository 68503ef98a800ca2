import type { Document, Page } from '../search/backend.ts';
import type { StoredIndex } from '../store/index-work/rows.ts';

export type SourceIndex = Pick<StoredIndex, 'graph' | 'definition'>;

/** Where an indexer reads a graph. Every call can be repeated, and has a deadline of its own. */
export interface Source {
  /**
   * The document that each element should have, from a state no older than the call. It is null when the
   * element is gone, is not covered, or has none of the properties. To bound memory it may stop early,
   * but it answers for at least the first id.
   */
  read(
    index: SourceIndex,
    ids: readonly string[],
    signal: AbortSignal,
  ): Promise<(Document | null)[]>;

  /** The ids of the elements that the index covers. A page's `next`, if it has one, is its last id. */
  scan(
    index: SourceIndex,
    page: { limit: number; after?: string },
    signal: AbortSignal,
  ): Promise<Page>;

  /** About how many ids a scan gives. It only sizes a progress bar. */
  count(index: SourceIndex, signal: AbortSignal): Promise<number>;
}
