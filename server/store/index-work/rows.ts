import type { IndexVerify } from '../../contract/indexes/status.ts';
import type { DataType, SearchSchema } from '../../contract/schema/schema.ts';
import type { AnyBackend, IndexBackend, IndexMode } from '../../contract/schema/spec.ts';
import type { ElementKind } from '../graph-data/rows.ts';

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

export type Drift = IndexVerify['examples'][number];
export type DriftKind = Drift['kind'];

export function kindOf({ on }: IndexDefinition): ElementKind {
  return on === 'vertices' ? 'vertex' : 'edge';
}
