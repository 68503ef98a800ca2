import { WRITE_TOKEN_HEADER } from '../../contract/api/answer-headers.ts';
import { formatDuration } from '../../contract/duration.ts';
import { specIndex } from '../../contract/schema/spec.ts';
import type { IndexBackend } from '../../contract/schema/spec.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause, withDeadline } from '../../runtime/pause.ts';
import { BadQueryError, IndexMissingError, SearchUnavailableError } from '../../search/backend.ts';
import type { Page, Query, SearchBackend } from '../../search/backend.ts';
import type { Sql } from '../../store/database.ts';
import { countWork, findWork, readProgress } from '../../store/index-work/backlog.ts';
import type { Progress } from '../../store/index-work/backlog.ts';
import { markMissing } from '../../store/index-work/catalog.ts';
import type { DefinedIndex } from '../../store/index-work/catalog.ts';
import { announceWork } from '../../store/index-work/enqueue.ts';
import { STATE } from '../../store/index-work/sql.ts';
import { indexShape } from '../../store/index-work/shape.ts';
import type { Receipt } from '../../store/index-work/touched.ts';
import { ApiError, invalid } from '../errors.ts';
import type { Schema } from '../schema/schema.ts';
import { BacklogGate } from './backlog-gate.ts';

export interface Indexing {
  backends: Partial<Record<IndexBackend, SearchBackend>>;
  /** The unconfirmed writes of one index at which further ones are refused. */
  maxBacklog: number;
  /** How long a `direct` write waits for its indexes. */
  waitMs: number;
  signal: AbortSignal;
}

export function lacksBackend(backend: IndexBackend): string {
  return `this server has no settings for ${backend}. Set GRAPHWARDEN_OPENSEARCH_URL for every server and indexer.`;
}

/** Requests share each of these, so that their number does not multiply the load on the database. */
interface Shared {
  gate: BacklogGate;
  progress: () => Promise<Progress | undefined>;
  announce: () => Promise<void>;
}

function hasReached(progress: Progress, token: number): boolean {
  return progress.phase !== 'creating' && (progress.oldestToken ?? Infinity) > token;
}

function whyBehind({ paused, failure }: Progress, waitMs: number): string {
  if (paused) return 'is paused';
  const late = `did not catch up within ${formatDuration(waitMs)}`;
  return failure === null ? `${late}; see that an indexer is running` : `${late}: ${failure}`;
}

/** A server's dealings with one graph's search indexes. It never writes a document. */
export class GraphIndexes {
  readonly #database: Sql;
  readonly #indexing: Indexing;
  /** By the schema's own objects, so that what belongs to an old schema goes with it. */
  readonly #shared = new WeakMap<DefinedIndex, Shared>();

  constructor(database: Sql, indexing: Indexing) {
    this.#database = database;
    this.#indexing = indexing;
  }

  /** Refuses a write, inside its transaction, when one of its indexes is too far behind. */
  async admit(sql: Sql, schema: Schema, { first, elements }: Receipt): Promise<void> {
    const limit = this.#indexing.maxBacklog;
    for (const index of schema.document.searchindexes ?? []) {
      const count = (): Promise<number> =>
        countWork(sql, index.id, 'written', { limit, before: first });
      if (elements.has(index.id) && (await this.#of(index).gate.isFull(first, count))) {
        throw new ApiError(
          'backlog',
          `Nothing was changed: the search index '${index.name}' has a backlog of ${limit} writes or more. Try again when it has drained.`,
        );
      }
    }
  }

  /** After a commit, wakes the indexers and waits for the `direct` indexes. Gives a notice if one is behind. */
  async follow(schema: Schema, receipt: Receipt): Promise<string | undefined> {
    const notices = (schema.document.searchindexes ?? []).map(async (index) => {
      if (!receipt.elements.has(index.id)) return undefined;
      // Indexers poll too, so an announcement that is lost only costs time.
      this.#of(index)
        .announce()
        .catch(() => undefined);
      if (!receipt.direct.includes(index.id)) return undefined;
      const why = await this.#confirm(schema, index, receipt).catch(
        (error: unknown) => `could not be asked: ${messageOf(error)}`,
      );
      return why && `Committed, and not yet searchable: the index '${index.name}' ${why}`;
    });
    return (await Promise.all(notices)).find((notice) => notice !== undefined);
  }

  /** `complete` is false while the index is being filled. With a token, it first waits for that write. */
  async search(
    schema: Schema,
    index: DefinedIndex,
    query: Query,
    { token, waitMs }: { token: number | undefined; waitMs: number },
  ): Promise<Page & { complete: boolean }> {
    const { signal } = this.#indexing;
    const named = `The search index '${index.name}'`;
    const backend = this.#backend(schema);
    const progress = await this.#until(index, waitMs, (now) => {
      if (token !== undefined && token > now.newestToken)
        throw invalid('token', `must be the ${WRITE_TOKEN_HEADER} of a write to this database`);
      return hasReached(now, token ?? 0);
    });
    if (!progress) throw new ApiError('unavailable', `${named} has just changed. Try again.`);
    if (progress.phase === 'creating')
      throw new ApiError(
        'unavailable',
        `${named} is not yet made: ${progress.failure ?? 'see that an indexer is running.'}`,
      );
    if (!hasReached(progress, token ?? 0))
      throw new ApiError(
        'timeout',
        `${named} ${whyBehind(progress, waitMs)}. The write is committed, and not yet searchable.`,
      );
    try {
      if (token !== undefined) await backend.refresh(index.id, signal);
      const page = await backend.search(indexShape(index), query, signal);
      return { ...page, complete: progress.phase === 'ready' };
    } catch (error) {
      if (error instanceof BadQueryError) throw invalid('query', error.message);
      if (error instanceof SearchUnavailableError)
        throw new ApiError('unavailable', `${named} does not answer: ${error.message}`);
      if (!(error instanceof IndexMissingError)) throw error;
      await markMissing(this.#database, progress);
      throw new ApiError('unavailable', `${named} was missing, and is being rebuilt. Try again.`);
    }
  }

  /** Why the write is not searchable in time, or undefined when it is. */
  async #confirm(
    schema: Schema,
    index: DefinedIndex,
    receipt: Receipt,
  ): Promise<string | undefined> {
    const { waitMs, signal } = this.#indexing;
    const end = performance.now() + waitMs;
    const progress = await this.#until(
      index,
      waitMs,
      (now) => now.paused || hasReached(now, receipt.last),
    );
    if (!progress) return 'has been changed or dropped';
    if (!hasReached(progress, receipt.last)) return whyBehind(progress, waitMs);
    if (progress.hasDeadLetters) {
      const rows = await findWork(this.#database, index.id, receipt.elements.get(index.id) ?? []);
      const dead = rows.find(({ state }) => state === STATE.dead);
      if (dead) return `refused a document, which is now a dead letter: ${dead.reason}`;
    }
    const leftMs = Math.max(1, Math.round(end - performance.now()));
    await withDeadline(leftMs, signal, (within) => this.#backend(schema).refresh(index.id, within));
    return undefined;
  }

  /** The index's progress once it is `enough` or time is up. It asks less often the longer it has waited. */
  async #until(
    index: DefinedIndex,
    waitMs: number,
    enough: (progress: Progress) => boolean,
  ): Promise<Progress | undefined> {
    const { signal } = this.#indexing;
    for (const began = performance.now(); ;) {
      const progress = await this.#of(index).progress();
      const waited = performance.now() - began;
      if (!progress || enough(progress) || waited >= waitMs || signal.aborted) return progress;
      await pause(Math.min(2 + waited / 8, 100, waitMs - waited), signal);
    }
  }

  #backend(schema: Schema): SearchBackend {
    const { backend } = schema.document.indexing ?? specIndex({});
    const found = this.#indexing.backends[backend];
    if (!found) throw new ApiError('unavailable', `Cannot search: ${lacksBackend(backend)}`);
    return found;
  }

  #of(index: DefinedIndex): Shared {
    const shared = this.#shared.get(index) ?? {
      gate: new BacklogGate(this.#indexing.maxBacklog),
      progress: coalesce(() => readProgress(this.#database, index.id)),
      announce: coalesce(() => announceWork(this.#database, index.id)),
    };
    this.#shared.set(index, shared);
    return shared;
  }
}
