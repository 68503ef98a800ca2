/**
 * How writers and indexers keep out of each other's way. Each step of an indexer is one statement, outside
 * any transaction and with an answer that fits a socket's buffer, so a frozen one holds no lock. It skips
 * rows that a writer has, or gives way at once. Writers never lock a row of `search_indexes`. Claims and
 * their ends do not wait for the disk: if one is lost, work is only done again.
 */
import type { IndexVerify } from '../../contract/index-status.ts';
import type { DataType, SearchSchema } from '../../contract/schema.ts';
import type { AnyBackend, IndexBackend, IndexMode } from '../../contract/spec.ts';
import type { ElementKind } from '../graph-data/rows.ts';

/** Where a row of `index_work` stands. Work that arrives for it can only lower the number. */
export const STATE = {
  /** A write is not yet confirmed. Tokens and the bound on the backlog look at these alone. */
  written: 0,
  /** From a fill, a repair, a retry or a recheck. It is claimed after all writes. */
  background: 1,
  /** Confirmed, and waiting for its `recheckAt`. */
  parked: 2,
  dead: 3,
} as const;

export const IN_BACKLOG = `state IN (${STATE.written}, ${STATE.background})`;

/**
 * For a statement that reads rows by state, in the order of their tokens. One that looks up elements says
 * `index =` instead. Each form matches only one of the table's two indexes.
 */
export function ofIndex(id: string): string {
  return `uuid_send(index) = uuid_send(${id}::uuid)`;
}

/** A test that the planner takes to pass nearly all rows. Expecting few, it would sort a backlog to take its head. */
export function likely(test: string): string {
  return `CASE WHEN ${test} THEN 1 END IS NOT NULL`;
}

export const UNHELD = likely('"heldUntil" IS NULL OR "heldUntil" <= now()');
export const CLAIMABLE = `${IN_BACKLOG} AND ${UNHELD}`;

/** False for the index `i` of an engine while its cluster is only observed. */
export const MAY_WRITE = `(i.backend <> 'engine' OR NOT EXISTS (
  SELECT FROM clusters WHERE name = i.cluster AND (settings -> 'observe')::boolean))`;

/** Its payload is an index's id. */
export const WORK_CHANNEL = 'graphwarden_index_work';

export function later(msParameter: string): string {
  return `now() + ${msParameter}::float8 * interval '1 ms'`;
}

export interface IndexDefinition extends SearchSchema {
  /** The type of each of `properties`. */
  types: DataType[];
  /** The engine's own id for `label`. */
  labelId?: number;
}

/** An index that the engine owns and also writes. Its queued elements are its documents' `_id`s. */
export interface EngineDefinition {
  on: 'vertices' | 'edges' | 'properties';
  label?: string;
  /** The keys that the engine writes. Unlike `engine`, they may change under one id. */
  properties: string[];
  engine: {
    /** The graph's name on its servers. */
    graph: string;
    /** The engine's name for the index. */
    store: string;
    /** Its name in OpenSearch. */
    index: string;
    /** Which of the graph's index backends has it: `search` in `index.search.hostname`. */
    backing: string;
  };
  /** OpenSearch's uuid of the index that the graph's servers were last seen to use. */
  uuid?: string;
}

/** One of Graphwarden's own indexes. The definition under an id never changes. */
export interface StoredIndex extends AnyIndex {
  definition: IndexDefinition;
  backend: IndexBackend;
}

export interface EngineIndex extends AnyIndex {
  definition: EngineDefinition;
  backend: 'engine';
}

export interface AnyIndex {
  id: string;
  graph: string;
  name: string;
  definition: IndexDefinition | EngineDefinition;
  backend: AnyBackend;
  /** Why nothing may read or write it, and what to do. Its work waits meanwhile. */
  refusal: string | null;
  /** No other graph writes to it, by its name or an operator's word, so its orphans may be deleted. */
  exclusive: boolean;
  mode: IndexMode;
  paused: boolean;
  build: number;
  phase: 'creating' | 'filling' | 'ready';
  fillAfter: string | null;
  fillScanned: number;
  fillTotal: number | null;
}

export const INDEX_COLUMNS = `i.id, i.graph, i.name, i.definition, i.backend, i.mode, i.paused, i.build,
  i.refusal, i.exclusive, i.phase, i."fillAfter", i."fillScanned", i."fillTotal"`;

export type Drift = IndexVerify['examples'][number];
export type DriftKind = Drift['kind'];

export function kindOf({ on }: IndexDefinition): ElementKind {
  return on === 'vertices' ? 'vertex' : 'edge';
}
