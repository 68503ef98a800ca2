/** Indexes that an engine owns and also writes. Nothing here can create or delete one. */
import type { JsonObject } from '../../runtime/json.ts';
import { IndexMissingError, SearchUnavailableError } from '../backend.ts';
import type { Outcome, Page } from '../backend.ts';
import type { Fields } from '../engine-document.ts';
import { writeBulk } from './bulk.ts';
import type { Item } from './bulk.ts';
import { Connection, describeFailure, errorOf, expect } from './connection.ts';
import type { Failure, OpenSearchSettings, Request } from './connection.ts';
import { engineAliasName, engineAliasPattern, LONGEST_ID } from './layout.ts';

/** A scan first looks for its page among this many pages of sequence numbers. */
const NEAR_PAGES = 10;

export interface HeldDocument extends Fields {
  seqNo: number;
  primaryTerm: number;
}

export interface Swap {
  id: string;
  /** What the index held before the graph was read. The write fails unless it still does. */
  held: HeldDocument | null;
  /** The whole document, or null to delete the one that is held. */
  json: string | null;
}

/** One real index. A name that is an alias may stand for several. */
export interface IndexFacts {
  name: string;
  uuid: string;
  shards: number;
  aliases: string[];
  mappings: { _source?: JsonObject; properties?: Record<string, JsonObject> };
  pipeline: string | undefined;
}

interface Described {
  aliases?: JsonObject;
  mappings?: IndexFacts['mappings'];
  settings: { index: Partial<Record<string, string>> };
}

interface Hits {
  hits: { hits: { _id: string; sort: [number] }[] };
}

const pathOf = (name: string, rest = ''): string => `/${encodeURIComponent(name)}${rest}`;

function swapLines({ id, held, json }: Swap): string {
  const condition = held ? `,"if_seq_no":${held.seqNo},"if_primary_term":${held.primaryTerm}` : '';
  const action = json === null ? 'delete' : held ? 'index' : 'create';
  return `{"${action}":{"_id":${JSON.stringify(id)}${condition}}}\n${json === null ? '' : `${json}\n`}`;
}

/** The search engine's user lacks a privilege. */
export class Denied extends SearchUnavailableError {}

/** It goes by the type and not the status, since a block on writes is answered with 403 too. */
const isDenial = (failure?: Failure): boolean => failure?.type === 'security_exception';

function lacking(privilege: string, name: string, { reason = '' }: Failure): string {
  return `The indexer's user needs the privilege "${privilege}" on ${name}*. The search engine said: ${reason.slice(0, 400)}`;
}

export class EngineIndexes {
  readonly #connection: Connection;

  constructor(settings: OpenSearchSettings) {
    this.#connection = new Connection(settings, { exactNumbers: true });
  }

  /** Empty when there is no such index. */
  async describe(name: string, signal: AbortSignal): Promise<IndexFacts[]> {
    const { status, body, failure } = await this.#connection.send<Record<string, Described>>(
      { method: 'GET', path: pathOf(name) },
      signal,
    );
    if (failure?.type === 'index_not_found_exception') return [];
    if (failure && isDenial(failure))
      throw new Denied(lacking('view_index_metadata', name, failure));
    if (failure) throw errorOf(status, failure);
    return Object.entries(body).map(([name, described]) => {
      const settings = described?.settings?.index;
      if (!settings?.uuid) throw new SearchUnavailableError(`OpenSearch's answer lacks "uuid".`);
      return {
        name,
        uuid: settings.uuid,
        shards: Number(settings.number_of_shards),
        aliases: Object.keys(described?.aliases ?? {}),
        mappings: described?.mappings ?? {},
        pipeline: [settings.default_pipeline, settings.final_pipeline].find(
          (one) => one && one !== '_none',
        ),
      };
    });
  }

  /**
   * Lets writes for `uid` reach this index. OpenSearch creates an index that a write names, so writes name
   * only this alias, which goes when the index does and which no index can be called.
   */
  async attach(uid: string, index: IndexFacts, signal: AbortSignal): Promise<void> {
    const alias = engineAliasName(index.name, uid);
    const path = pathOf(index.name, `/_alias${pathOf(alias)}`);
    expect(
      await this.#connection.send<{ acknowledged: boolean }>({ method: 'PUT', path }, signal),
      'acknowledged',
    );
    if ((await this.describe(alias, signal)).every(({ uuid }) => uuid === index.uuid)) return;
    await this.detach(uid, signal);
    throw new SearchUnavailableError(`The index ${index.name} was replaced meanwhile.`);
  }

  /** Later writes for `uid` are `missing`. */
  async detach(uid: string, signal: AbortSignal): Promise<void> {
    const alias = engineAliasPattern(uid);
    for (const { name } of await this.describe(alias, signal)) {
      const path = pathOf(name, `/_alias/${alias}`);
      const { status, failure } = await this.#connection.send({ method: 'DELETE', path }, signal);
      if (failure && status !== 404) throw errorOf(status, failure);
    }
  }

  /**
   * Makes each kind of call that work on the index needs, in a form that changes nothing. Gives the words of the
   * first refusal that is no passing fault.
   */
  async whyUnusable(
    name: string,
    writes: boolean,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const absent = pathOf(engineAliasName(name, 'probe'));
    const bulkBody = Buffer.from(
      ['{}', null]
        .map((json) =>
          swapLines({ id: 'probe', held: { source: {}, seqNo: 0, primaryTerm: 1 }, json }),
        )
        .join(''),
    );
    const calls: Record<string, Request> = {
      read: { method: 'POST', path: pathOf(name, '/_mget'), body: { ids: ['probe'] } },
      ...(writes && {
        write: {
          method: 'POST',
          path: `${absent}/_bulk`,
          querystring: { require_alias: 'true' },
          bulkBody,
        },
        manage: { method: 'DELETE', path: pathOf(name, `/_alias${absent}`) },
      }),
    };
    for (const [privilege, request] of Object.entries(calls)) {
      const { status, body, failure } = await this.#connection.send<{
        docs: { error?: Failure }[];
        items: Item[];
      }>(request, signal);
      const parts = [
        ...(body.docs ?? []),
        ...(body.items ?? []).flatMap((item) => Object.values(item)),
      ];
      if (failure && status === 401) throw errorOf(status, failure);
      const denial = [failure, ...parts.map(({ error }) => error)].find(isDenial);
      if (denial) return lacking(privilege, name, denial);
      if (failure && status === 400 && failure.type === 'illegal_argument_exception')
        return `The search engine must be Elasticsearch 7.10 or later, or OpenSearch. ${describeFailure(status, failure)}`;
      if (failure && status !== 404 && status !== 403) throw errorOf(status, failure);
    }
    return undefined;
  }

  /** As `SearchBackend.write`. It is `missing` until the index is attached. */
  async swap(
    name: string,
    uid: string,
    swaps: readonly Swap[],
    signal: AbortSignal,
  ): Promise<Outcome[]> {
    // OpenSearch refuses a whole request for one such id.
    const fit = ({ id }: Swap): boolean => Buffer.byteLength(id) <= LONGEST_ID;
    const items = swaps.filter(fit).map(swapLines);
    const outcomes = await writeBulk(
      this.#connection,
      encodeURIComponent(engineAliasName(name, uid)),
      items,
      signal,
      { result: 'conflict' },
    );
    const tooLong: Outcome = { result: 'dead', reason: `Its id is over ${LONGEST_ID} bytes.` };
    let place = 0;
    return swaps.map((swap) => (fit(swap) && outcomes[place++]) || tooLong);
  }

  /**
   * What the index holds now, in the order of `ids`. Any copy of a shard will do: each has every write that was
   * acknowledged, and a swap that rests on an older document fails.
   */
  async get(
    name: string,
    ids: readonly string[],
    signal: AbortSignal,
  ): Promise<(HeldDocument | null)[]> {
    if (!ids.length) return [];
    const answer = await this.#connection.send<{
      docs: {
        found?: boolean;
        _source?: JsonObject;
        _seq_no: number;
        _primary_term: number;
        error?: Failure;
      }[];
    }>(
      {
        method: 'POST',
        path: pathOf(name, '/_mget'),
        querystring: { filter_path: '-docs._index,-docs._id' },
        body: { ids },
      },
      signal,
    );
    const docs = expect(answer, 'docs');
    if (docs.length !== ids.length)
      throw new SearchUnavailableError('OpenSearch did not give a result for each item.');
    return docs.map(({ found, _source: source = {}, _seq_no, _primary_term, error }) => {
      if (error) throw errorOf(answer.status, error);
      return found ? { source, seqNo: _seq_no, primaryTerm: _primary_term } : null;
    });
  }

  async count(name: string, signal: AbortSignal): Promise<number> {
    const { status, body, failure } = await this.#connection.send<{ count: number }>(
      { method: 'GET', path: pathOf(name, '/_count') },
      signal,
    );
    if (failure) throw errorOf(status, failure);
    return body.count ?? 0;
  }

  /**
   * The ids of the documents that were there when the scan reached their shard, and have not been written
   * since. It goes by sequence number: that needs no open context, and sorting by id would load every id
   * into OpenSearch's heap.
   */
  async scan(
    name: string,
    { limit, after }: { limit: number; after?: string },
    signal: AbortSignal,
  ): Promise<Page> {
    const [shard = 0, from = -1, given] = after?.split(':').map(Number) ?? [];
    const ceiling = given ?? (await this.#lastSeqNo(name, shard, signal));
    const upTo = (lte: number): Promise<Hits['hits']['hits']> =>
      this.#search(name, shard, { range: { _seq_no: { gt: from, lte } } }, 'asc', limit, signal);
    // Sorting visits every document in the range, so each page would cost as much as the rest of the index.
    const near = Math.min(ceiling, from + NEAR_PAGES * limit);
    let hits = await upTo(near);
    if (hits.length < limit && near < ceiling) hits = await upTo(ceiling);
    const ids = hits.map(({ _id }) => _id);
    if (hits.length === limit)
      return { ids, next: [shard, hits.at(-1)?.sort[0], ceiling].join(':') };
    const [index] = await this.describe(name, signal);
    if (!index) throw new IndexMissingError('The index is not in OpenSearch.');
    return shard + 1 < index.shards ? { ids, next: String(shard + 1) } : { ids };
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #lastSeqNo(name: string, shard: number, signal: AbortSignal): Promise<number> {
    const answer = await this.#connection.send<{ _shards: { failed: number } }>(
      { method: 'POST', path: pathOf(name, '/_refresh') },
      signal,
    );
    if (expect(answer, '_shards').failed)
      throw new SearchUnavailableError('OpenSearch could not refresh every shard of the index.');
    const [last] = await this.#search(name, shard, { match_all: {} }, 'desc', 1, signal);
    return last?.sort[0] ?? -1;
  }

  async #search(
    name: string,
    shard: number,
    query: object,
    order: 'asc' | 'desc',
    size: number,
    signal: AbortSignal,
  ): Promise<Hits['hits']['hits']> {
    const answer = await this.#connection.send<Hits>(
      {
        method: 'POST',
        path: pathOf(name, '/_search'),
        querystring: { allow_partial_search_results: 'false', preference: `_shards:${shard}` },
        body: { query, sort: [{ _seq_no: order }], size, _source: false, track_total_hits: false },
      },
      signal,
    );
    return expect(answer, 'hits').hits;
  }
}
