// What a campaign records. It is plain JSON, so that the checker can judge a saved one.

/** `failed` is a promise that nothing changed. After `unknown` the call may have run, or may still. */
export type Outcome = 'ok' | 'failed' | 'unknown';

export interface Result {
  outcome: Outcome;
  /** Why it was refused, where the checker cares. */
  refusal?: 'unknownGraph' | 'unknownProperty';
  /** The keys or property names in the answer. */
  saw?: string[];
  /** The status and words of an answer that was not `ok`. */
  note?: string;
}

export interface Call {
  client: string;
  /**
   * A `write` adds a vertex that holds `key`, under an id that the server picks, so one that runs twice shows.
   * An `echo` asks for `key` back, a `list` reads every key, and a `search` looks for one in the index.
   * An `edit` adds, rewrites or deletes a vertex of the editor's, which only the index is held against.
   * A `set` gives `vertex` the `key`, a `get` reads it by its id, and a `clear` deletes all of the graph's data.
   */
  kind:
    | 'create'
    | 'drop'
    | 'addProperty'
    | 'readSchema'
    | 'write'
    | 'edit'
    | 'set'
    | 'get'
    | 'clear'
    | 'echo'
    | 'list'
    | 'search';
  graph: string;
  /** Which create of this name the client had in mind. */
  life: number;
  key?: string;
  vertex?: string;
  /** The property that it adds or uses. */
  property?: string;
  via: string;
}

/** Times are milliseconds on the recorder's one clock. */
export type Op = Call & Result & { start: number; end: number };

export interface Fault {
  kind: string;
  target: string;
  start: number;
  end: number;
}

/** What was found once the faults had stopped and the cluster had had time to settle. */
export interface Aftermath {
  /** The graphs that should exist, with the state that the API gives. Empty without Graphwarden. */
  states: Record<string, string>;
  alerts: string[];
  /** The names that should have storage. */
  expected: string[];
  /** The names that have any, read from the engine's own stores. */
  stored: string[];
  /** For each graph with an index, the keys in the graph and in the index, read from their own stores. */
  indexes: Record<string, { graph: string[]; index: string[] }>;
  /** Parts that ended when no fault had told them to. */
  crashes: string[];
}

export interface History {
  seed: number;
  engine: string;
  ops: Op[];
  faults: Fault[];
  aftermath: Aftermath;
}
