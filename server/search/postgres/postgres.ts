import { z } from 'zod';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import { jsonObject } from '../../runtime/json.ts';
import { unlessAborted } from '../../runtime/pause.ts';
import { DELETION_MEMORY_MS, IndexMissingError, SearchUnavailableError } from '../backend.ts';
import type { Change, Document, IndexShape, Outcome, Page } from '../backend.ts';
import type { Query, SearchBackend } from '../backend.ts';
import { DONE, sendInParcels } from '../parcels.ts';
import type { Refusal } from '../parcels.ts';
import { checkQuery, pageOf, readCursor } from '../query.ts';
import { readDocument, writeDocument } from '../stored.ts';
import * as statements from './statements.ts';
import { filterChoices, vectorOf, wordChoices } from './terms.ts';

/** Statements have a deadline, which is the pool's to keep. */
export interface Statements {
  query<Row>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}

interface Row {
  id: string;
  version: number;
  document: string | null;
  terms: string | null;
}

/** Bad data, and data past one of PostgreSQL's limits. */
const NEVER_TAKEN = /^(22|54)/;

const cursorId = z.string().refine((id) => !id.includes('\0'));
const byId = z.tuple([cursorId]);
const byRank = z.tuple([z.number(), cursorId]);

export class PostgresBackend implements SearchBackend {
  readonly #sql: Statements;

  constructor(sql: Statements) {
    this.#sql = sql;
  }

  async create({ uid }: IndexShape, signal: AbortSignal): Promise<void> {
    const [row] = await this.#run<{ dropped: boolean }>(statements.CREATE, [uid], signal);
    if (row?.dropped) throw new SearchUnavailableError('The index is still being dropped.');
  }

  async drop(uid: string, signal: AbortSignal): Promise<void> {
    await this.#run(statements.BEGIN_DROP, [uid], signal);
    for (let from: string | null = ''; from !== null;) {
      const rows: { last: string | null }[] = await this.#run(
        statements.PURGE,
        [uid, from],
        signal,
      );
      from = rows[0]?.last ?? null;
    }
    await this.#run(statements.END_DROP, [uid], signal);
  }

  write(index: IndexShape, changes: readonly Change[], signal: AbortSignal): Promise<Outcome[]> {
    const rows = changes.map(({ id, version, document }) => ({
      id,
      version,
      document: document && writeDocument(id, document),
      terms: document && vectorOf(index, document),
    }));
    return sendInParcels(
      rows,
      ({ id, document, terms }) => id.length + (document?.length ?? 0) + (terms?.length ?? 0),
      (parcel) => this.#send(index.uid, parcel, signal),
    );
  }

  async #send(uid: string, rows: Row[], signal: AbortSignal): Promise<Outcome | Refusal> {
    const columns = (['id', 'version', 'document', 'terms'] as const).map((column) =>
      rows.map((row) => row[column]),
    );
    const deletions = rows.filter(({ document }) => document === null).length;
    try {
      // Each new tombstone clears away more than one old one, so that they cannot pile up.
      if (deletions)
        await this.#run(
          statements.FORGET_DELETIONS,
          [DELETION_MEMORY_MS, 2 * deletions + 100],
          signal,
        );
      const live = await this.#run(statements.WRITE, [uid, ...columns], signal);
      return live.length ? DONE : { result: 'missing' };
    } catch (error) {
      const { cause } = error as Error;
      return NEVER_TAKEN.test(String(codeOf(cause)))
        ? { refused: `PostgreSQL refuses it: ${messageOf(cause).slice(0, 300)}` }
        : { result: 'retry', reason: messageOf(error) };
    }
  }

  refresh(): Promise<void> {
    return Promise.resolve();
  }

  async search(index: IndexShape, query: Query, signal: AbortSignal): Promise<Page> {
    const text = checkQuery(index, query);
    const words = text ? wordChoices(index, text) : [];
    const needs = [...words, ...query.filters.map((filter) => filterChoices(index, filter))];
    if (!needs.length) return this.scan(index.uid, query, signal);
    // An empty tsquery matches nothing.
    const match = needs.every((choices) => choices.length)
      ? needs.map((choices) => `(${choices.join('|')})`).join('&')
      : '';
    if (!text) return this.#inOrder(statements.FILTER, index.uid, query, [match], signal);

    const [rank, id] = query.after === undefined ? [] : readCursor(query.after, byRank);
    const values = [id, query.limit + 1, match, words.flat().join('|'), rank];
    const rows = await this.#read<{ id: string; rank: number }>(
      statements.RANK,
      index.uid,
      values,
      signal,
    );
    return pageOf(
      rows.map((row) => ({ id: row.id, place: [row.rank, row.id] })),
      query.limit,
    );
  }

  scan(uid: string, page: Pick<Query, 'limit' | 'after'>, signal: AbortSignal): Promise<Page> {
    return this.#inOrder(statements.SCAN, uid, page, [], signal);
  }

  async #inOrder(
    statement: string,
    uid: string,
    { limit, after }: Pick<Query, 'limit' | 'after'>,
    more: unknown[],
    signal: AbortSignal,
  ): Promise<Page> {
    const [last] = after === undefined ? [] : readCursor(after, byId);
    const rows = await this.#read<{ id: string }>(
      statement,
      uid,
      [last, limit + 1, ...more],
      signal,
    );
    return pageOf(
      rows.map(({ id }) => ({ id, place: [id] })),
      limit,
    );
  }

  async get(
    index: IndexShape,
    ids: readonly string[],
    signal: AbortSignal,
  ): Promise<(Document | null)[]> {
    const rows = await this.#read<Pick<Row, 'document'>>(statements.GET, index.uid, [ids], signal);
    return rows.map(({ document }) =>
      document === null ? null : readDocument(index, jsonObject(document)),
    );
  }

  /** The pool is its owner's to close. */
  close(): Promise<void> {
    return Promise.resolve();
  }

  /** The index is looked for afterwards, so that the rows of a half-dropped one are never given. */
  async #read<Found>(
    statement: string,
    uid: string,
    values: unknown[],
    signal: AbortSignal,
  ): Promise<Found[]> {
    const rows = await this.#run<Found>(statement, [uid, ...values], signal);
    const live = await this.#run(statements.EXISTS, [uid], signal);
    if (!live.length) throw new IndexMissingError('The index is not in PostgreSQL.');
    return rows;
  }

  async #run<Found>(statement: string, values: unknown[], signal: AbortSignal): Promise<Found[]> {
    try {
      signal.throwIfAborted();
      return await unlessAborted(this.#sql.query<Found>(statement, values), signal);
    } catch (cause) {
      throw new SearchUnavailableError(`PostgreSQL search failed: ${messageOf(cause)}`, { cause });
    }
  }
}
