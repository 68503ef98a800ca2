import { z } from 'zod';
import { coalesce } from '../../runtime/coalesce.ts';
import { messageOf } from '../../runtime/errors.ts';
import { unlessAborted } from '../../runtime/pause.ts';
import { SearchUnavailableError } from '../backend.ts';
import type { Change, Document, IndexShape, Outcome, Page } from '../backend.ts';
import type { Query, SearchBackend } from '../backend.ts';
import { checkQuery, pageOf, readCursor } from '../query.ts';
import { readDocument } from '../stored.ts';
import { bulkLines, writeBulk } from './bulk.ts';
import { Connection, errorOf, expect } from './connection.ts';
import type { Failure, OpenSearchSettings } from './connection.ts';
import { aliasName, documentId, elementId, indexBody, indexName } from './layout.ts';
import { queryBody } from './query.ts';

interface Order {
  sort: unknown[];
  cursor: z.ZodType<unknown[]>;
  /** Where the id is among the sort values. */
  idAt: number;
}

/** Documents that someone else wrote may lack an id, or share one. */
const ID = { id: { missing: '' } };
const id = z.string();
const BY_ID: Order = { sort: [ID], cursor: z.tuple([id]), idAt: 0 };
const BY_SCORE: Order = { sort: ['_score', ID], cursor: z.tuple([z.number(), id]), idAt: 1 };
const EVERY: Order = { sort: [ID, '_seq_no'], cursor: z.tuple([id, z.int()]), idAt: 0 };

export class OpenSearchBackend implements SearchBackend {
  readonly #connection: Connection;
  readonly #refreshing = new Map<string, { run: () => Promise<void>; callers: number }>();

  constructor(settings: OpenSearchSettings) {
    this.#connection = new Connection(settings);
  }

  async create(
    index: IndexShape,
    signal: AbortSignal,
    stillDue?: () => Promise<boolean>,
  ): Promise<void> {
    const path = `/${indexName(index.uid)}`;
    const made = await this.#connection.send<{ acknowledged: boolean }>(
      { method: 'PUT', path, body: indexBody(index) },
      signal,
    );
    if (made.failure?.type !== 'resource_already_exists_exception') expect(made, 'acknowledged');
    // Until it has its alias the index counts as missing.
    if (stillDue && !(await stillDue())) return;
    const named = await this.#connection.send<{ acknowledged: boolean }>(
      { method: 'PUT', path: `${path}/_alias/${aliasName(index.uid)}` },
      signal,
    );
    expect(named, 'acknowledged');
  }

  async drop(uid: string, signal: AbortSignal): Promise<void> {
    const answer = await this.#connection.send<{ acknowledged: boolean }>(
      { method: 'DELETE', path: `/${indexName(uid)}` },
      signal,
    );
    if (answer.failure?.type !== 'index_not_found_exception') expect(answer, 'acknowledged');
  }

  write({ uid }: IndexShape, changes: readonly Change[], signal: AbortSignal): Promise<Outcome[]> {
    return writeBulk(this.#connection, aliasName(uid), changes.map(bulkLines), signal);
  }

  async refresh(uid: string, signal: AbortSignal): Promise<void> {
    const shared = this.#refreshing.get(uid) ?? {
      run: coalesce(() => this.#refresh(uid)),
      callers: 0,
    };
    this.#refreshing.set(uid, shared);
    shared.callers++;
    const run = shared.run().finally(() => {
      if (--shared.callers === 0) this.#refreshing.delete(uid);
    });
    await unlessAborted(run, signal).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
      throw new SearchUnavailableError(`OpenSearch did not answer: ${messageOf(error)}`);
    });
  }

  /** It takes no caller's signal, as others may be waiting for it. */
  async #refresh(uid: string): Promise<void> {
    const answer = await this.#connection.send<{ _shards: { successful: number; failed: number } }>(
      {
        method: 'POST',
        path: `/${aliasName(uid)}/_refresh`,
      },
    );
    const { successful, failed } = expect(answer, '_shards');
    if (failed || !successful)
      throw new SearchUnavailableError('OpenSearch could not refresh every shard of the index.');
  }

  async search(index: IndexShape, query: Query, signal: AbortSignal): Promise<Page> {
    const text = checkQuery(index, query);
    const body = queryBody(index, text, query.filters);
    return this.#page(index.uid, body, text ? BY_SCORE : BY_ID, query, signal);
  }

  scan(uid: string, page: Pick<Query, 'limit' | 'after'>, signal: AbortSignal): Promise<Page> {
    return this.#page(uid, { match_all: {} }, EVERY, page, signal);
  }

  async #page(
    uid: string,
    query: object,
    { sort, cursor, idAt }: Order,
    { limit, after }: Pick<Query, 'limit' | 'after'>,
    signal: AbortSignal,
  ): Promise<Page> {
    const answer = await this.#connection.send<{
      hits: { hits: { _id: string; sort: unknown[] }[] };
    }>(
      {
        method: 'POST',
        path: `/${aliasName(uid)}/_search`,
        // Scores differ between a shard's copies, so every page goes to the same one.
        querystring: { allow_partial_search_results: 'false', preference: uid },
        body: {
          query,
          sort,
          size: limit + 1,
          search_after: after === undefined ? undefined : readCursor(after, cursor),
          _source: false,
          track_total_hits: false,
        },
      },
      signal,
    );
    const rows = expect(answer, 'hits').hits.map((hit) => ({
      id: elementId(hit._id, hit.sort[idAt]),
      place: hit.sort,
    }));
    return pageOf(rows, limit);
  }

  async get(
    index: IndexShape,
    ids: readonly string[],
    signal: AbortSignal,
  ): Promise<(Document | null)[]> {
    if (!ids.length) return [];
    const answer = await this.#connection.send<{
      docs: { found?: boolean; _source?: unknown; error?: Failure }[];
    }>(
      {
        method: 'POST',
        path: `/${aliasName(index.uid)}/_mget`,
        body: { ids: ids.map(documentId) },
      },
      signal,
    );
    return expect(answer, 'docs').map(({ found, _source, error }) => {
      if (error) throw errorOf(answer.status, error);
      return found ? readDocument(index, _source) : null;
    });
  }

  close(): Promise<void> {
    return this.#connection.close();
  }
}
