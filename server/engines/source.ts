import type { Document, Page } from '../search/backend.ts';
import type { EngineDocument } from '../search/engine-document.ts';
import type { EngineDefinition, StoredIndex } from '../store/index-work/rows.ts';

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

/** An index that the engine owns, as one of the graph's servers has it. */
export interface ListedIndex {
  definition: EngineDefinition;
  /** The names of its properties in a document. */
  fields: string[];
  /** The alias that the engine gives an index when it makes one. Null where the operator makes them. */
  alias: string | null;
  /** The ingest pipeline that the engine sends its documents through. */
  pipeline: string | null;
}

export interface Unreadable {
  reason: string;
  /** The storage failed, so another try may do better. */
  passing: boolean;
}

/** Null when the element should have no document. */
export type Wanted = EngineDocument | Unreadable | null;

/**
 * Where an indexer reads an engine that owns its indexes and writes them too. Ids are those of the documents.
 * Every call can be repeated, and has a deadline of its own.
 */
export interface EngineSource {
  /** The indexes that the graph's servers write. It does not call OpenSearch. */
  list(graph: string, signal: AbortSignal): Promise<ListedIndex[]>;

  /** The uuids of what a server itself finds under the index's name. */
  identify(index: EngineDefinition, signal: AbortSignal): Promise<string[]>;

  /**
   * Makes the index again, empty and with the engine's mappings, if what is under its name still has the uuid
   * `broken`, or is still absent.
   */
  remake(index: EngineDefinition, broken: string | null, signal: AbortSignal): Promise<void>;

  /** As `Source.read`. An id that no element could have wants no document. Only the last may be `passing`. */
  read(index: EngineDefinition, ids: readonly string[], signal: AbortSignal): Promise<Wanted[]>;

  /** A page of `scan` with what `read` gives for it, in one pass. Undefined where it has no such way. */
  sweep(
    index: EngineDefinition,
    page: { limit: number; after?: string },
    signal: AbortSignal,
  ): Promise<(Page & { wanted: Wanted[] }) | undefined>;

  /** Ids, among them all that the index covers. A page may be empty or above `limit`, and still have a `next`. */
  scan(
    index: EngineDefinition,
    page: { limit: number; after?: string },
    signal: AbortSignal,
  ): Promise<Page>;
}
