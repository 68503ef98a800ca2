import { isDeepStrictEqual } from 'node:util';
import { specIndex } from '../contract/schema/spec.ts';
import { readJson } from '../runtime/exact-json.ts';
import { Slots } from '../runtime/slots.ts';
import type { Database, Sql } from '../store/database.ts';
import { lockGraph, readSchema, writeSchema } from '../store/graph-data/graphs.ts';
import type { StoredGraph } from '../store/graph-data/graphs.ts';
import { SchemaMovedError } from '../store/graph-data/reads.ts';
import type { Scope } from '../store/graph-data/scope.ts';
import type { SchemaDocument } from '../store/graph-data/schema-document.ts';
import { defineIndexes } from '../store/index-work/catalog.ts';
import { Touched } from '../store/index-work/touched.ts';
import { ApiError, invalid, noSuchGraph } from './errors.ts';
import { writeJson } from './json.ts';
import { limits } from './limits.ts';
import { Schema } from './schema/schema.ts';
import { GraphIndexes } from './search/graph-indexes.ts';
import type { Indexing } from './search/graph-indexes.ts';

const BUSY_MS = 30_000;
const PATIENCE = {
  ms: BUSY_MS,
  error: (): ApiError =>
    new ApiError(
      'unavailable',
      `Nothing was changed; try again: the graph was busy for ${BUSY_MS / 1000} s.`,
    ),
};

/** A graph, with the schema that its statements are checked against. */
export interface View extends Scope {
  schema: Schema;
}

/** What a write's answer says of its index work. It stays empty when the write made none. */
export interface Commit {
  token?: number;
  /** Why a `direct` write is not yet searchable. */
  notice?: string;
}

type Cached = Pick<View, 'schema' | 'version'>;

/**
 * One graph's storage, with its schema cache. The cache saves fetching and indexing the schema, never
 * the check of its version: each use is confirmed by the database, so no lost message can make it stale.
 */
export class ServedGraph {
  readonly ref: StoredGraph;
  readonly indexes: GraphIndexes;
  readonly #database: Database;
  readonly #onLoad: () => void;
  readonly #transactions: Slots;
  #cached: Cached | undefined;

  constructor(ref: StoredGraph, database: Database, indexing: Indexing, onLoad: () => void) {
    this.ref = { uid: ref.uid, space: ref.space, name: ref.name };
    this.indexes = new GraphIndexes(database, indexing);
    this.#database = database;
    this.#onLoad = onLoad;
    // Writers that wait for this graph's lock must leave connections for reads and for other graphs.
    this.#transactions = new Slots(Math.ceil(database.connections / 2), PATIENCE);
  }

  forgetSchema(): void {
    this.#cached = undefined;
  }

  async schema(): Promise<Schema> {
    return (await this.#current(this.#database)).schema;
  }

  /** Runs `work` on the cached schema, and again if that turns out to be old. It must not write. */
  async read<T>(work: (view: View) => Promise<T>): Promise<T> {
    const cached = this.#cached ?? (await this.#current(this.#database));
    const asked = { database: false };
    const sql: Sql = {
      query: (text, values) => {
        asked.database = true;
        return this.#database.query(text, values);
      },
    };
    try {
      return await work({ ...cached, sql, uid: this.ref.uid });
    } catch (error) {
      // A refusal made before any query rests on a schema that nothing has confirmed.
      const unconfirmed = error instanceof ApiError && !asked.database;
      if (!unconfirmed && !(error instanceof SchemaMovedError)) throw error;
      return this.#holding('shared', work);
    }
  }

  /** Runs `work` in one transaction, during which the schema cannot change nor the graph be dropped. */
  write<T>(work: (view: View) => Promise<T>, commit: Commit): Promise<T> {
    return this.#changing('shared', work, commit);
  }

  /** As `write`, with no other writer. What `work` makes of its draft of the schema is committed too. */
  alter<T>(
    work: (draft: SchemaDocument, view: View) => T | Promise<T>,
    commit: Commit = {},
  ): Promise<T> {
    return this.#changing(
      'alone',
      async (view) => {
        const draft = structuredClone(view.schema.document);
        const result = await work(draft, view);
        const json = writeJson(draft);
        if (Buffer.byteLength(json) > limits.schemaBytes)
          throw invalid('schema', `must come to at most ${limits.schemaBytes} bytes of JSON`);
        if (json !== writeJson(view.schema.document)) await writeSchema(view.sql, view.uid, json);
        const { searchindexes = [], indexing = specIndex({}) } = draft;
        if (!isDeepStrictEqual(searchindexes, view.schema.document.searchindexes ?? []))
          await defineIndexes(view.sql, view.uid, searchindexes, indexing);
        return result;
      },
      commit,
    );
  }

  /** The index work is part of the transaction. The wait for it comes after, and holds nothing. */
  async #changing<T>(
    mode: 'shared' | 'alone',
    work: (view: View) => Promise<T>,
    commit: Commit,
  ): Promise<T> {
    const { result, receipt, schema } = await this.#holding(mode, async (view) => {
      const { sql, schema } = view;
      const { searchindexes } = schema.document;
      const touched = searchindexes?.length ? new Touched(searchindexes) : undefined;
      const result = await work({ ...view, touched });
      await touched?.queue(sql);
      const receipt = touched?.receipt;
      if (receipt) await this.indexes.admit(sql, schema, receipt);
      return { result, receipt, schema };
    });
    if (receipt) {
      commit.token = receipt.last;
      commit.notice = await this.indexes.follow(schema, receipt);
    }
    return result;
  }

  #holding<T>(mode: 'shared' | 'alone', work: (view: View) => Promise<T>): Promise<T> {
    const { uid } = this.ref;
    return this.#transactions.use(() =>
      this.#database.transaction(async (sql) => {
        await lockGraph(sql, uid, mode);
        return work({ ...(await this.#current(sql)), sql, uid });
      }),
    );
  }

  async #current(sql: Sql): Promise<Cached> {
    const known = this.#cached;
    const stored = await readSchema(sql, this.ref.uid, known?.version);
    if (!stored) throw noSuchGraph(this.ref.name);
    if (known?.version === stored.version) return known;
    const document = readJson(stored.json ?? '') as SchemaDocument;
    this.#cached = { version: stored.version, schema: new Schema(document) };
    this.#onLoad();
    return this.#cached;
  }
}
