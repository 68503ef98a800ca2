/** `text` is searched by word and by whole value, `keyword` by whole value, and numbers by range too. */
export type FieldType = 'text' | 'keyword' | 'long' | 'double' | 'boolean';

/** A `long` is a number where that is exact, and otherwise a bigint. A date is a `long` of milliseconds. */
export type Value = string | number | bigint | boolean;

/** A uid's fields never change: an index that changes takes a new uid. Names are for people only. */
export interface IndexShape {
  uid: string;
  fields: readonly { name: string; type: FieldType }[];
}

/** The values of each field, in the order of the shape's fields. A field with no value is `[]`. */
export type Document = readonly (readonly Value[])[];

export interface Change {
  id: string;
  /** A positive safe integer. A change takes effect only if its version is above the id's last. */
  version: number;
  /** The whole document, or null to delete it. */
  document: Document | null;
}

export type Outcome =
  /** The index durably holds this version or a later one. With `recheck`, another writer may yet spoil it. */
  | { result: 'done'; recheck?: boolean }
  /** Another writer changed the document after it was read, and nothing was written. */
  | { result: 'conflict' }
  /** It may or may not have been written, and may yet be. */
  | { result: 'retry'; reason: string }
  /** The index will never take this item as it is. */
  | { result: 'dead'; reason: string }
  /** There is no such index, and nothing was written. */
  | { result: 'missing' };

/** Holds when any one of the field's values meets it. `field` is a place in the shape's fields. */
export type Filter =
  | { field: number; equals: Value }
  | { field: number; range: Partial<Record<'gt' | 'gte' | 'lt' | 'lte', number | bigint>> };

export interface Query {
  /** Every word must be in some text field, or in one of `fields`. Text with no word matches nothing. */
  text?: { words: string; fields?: readonly number[] };
  /** All must hold. Values are of their field's type. */
  filters: readonly Filter[];
  limit: number;
  /** The `next` of the page before. */
  after?: string;
}

export interface Page {
  ids: string[];
  /** Absent on the last page. */
  next?: string;
}

/** How long an index remembers a deletion's version. A write later than that can bring the document back. */
export const DELETION_MEMORY_MS = 5 * 60_000;

/** The index was never created, was dropped, or was deleted behind our back. */
export class IndexMissingError extends Error {}
/** The backend gave no usable answer. The message is fit to show, and the call can be repeated. */
export class SearchUnavailableError extends Error {}
/** The caller's mistake, such as a cursor from elsewhere or too many words. */
export class BadQueryError extends Error {}

/** Every call can be repeated, has a deadline of its own, and fails with one of the errors above. */
export interface SearchBackend {
  /**
   * Makes the index unless it exists. Only this call makes one, so record that it must be filled before
   * calling, and repeat a drop that a create may have overtaken. A backend whose indexes others can delete
   * asks `stillDue` before it puts one to use: a late create would make an empty index pass for a filled one.
   */
  create(index: IndexShape, signal: AbortSignal, stillDue?: () => Promise<boolean>): Promise<void>;

  /** Removes the index and its documents, if there are any. Later writes are `missing`. */
  drop(uid: string, signal: AbortSignal): Promise<void>;

  /**
   * Gives one outcome for each change, in order, and never rejects. An id appears at most once. What is
   * `done` shows in `get` at once, and in `search` and `scan` after `refresh` or within about a second.
   */
  write(index: IndexShape, changes: readonly Change[], signal: AbortSignal): Promise<Outcome[]>;

  /**
   * Makes every write that was `done` before this call searchable. It is for whoever waits on a write, not
   * for the indexer; callers that overlap share the cost.
   */
  refresh(uid: string, signal: AbortSignal): Promise<void>;

  /**
   * The best matches first when there is text, and otherwise in the byte order of ids. Writes between two
   * pages can change the ranks, so a search with text may repeat an id or pass one over.
   */
  search(index: IndexShape, query: Query, signal: AbortSignal): Promise<Page>;

  /** Every document's id. One that is there throughout a scan appears in it. */
  scan(uid: string, page: { limit: number; after?: string }, signal: AbortSignal): Promise<Page>;

  /** What the index holds now, in the order of `ids`: null where it has nothing. */
  get(index: IndexShape, ids: readonly string[], signal: AbortSignal): Promise<(Document | null)[]>;

  close(): Promise<void>;
}

export function sameDocument(a: Document | null, b: Document | null): boolean {
  if (!a || !b) return a === b;
  return (
    a.length === b.length &&
    a.every(
      (values, field) =>
        values.length === b[field]?.length &&
        values.every((value, place) => value === b[field]?.[place]),
    )
  );
}
