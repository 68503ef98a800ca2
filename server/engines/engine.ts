import type { Api } from '../client/api.ts';
import type { Mirror } from '../client/mirror.ts';
import type { ClusterSettings } from '../contract/cluster.ts';
import type { Finding } from '../contract/finding.ts';
import type { GraphSize } from '../contract/graph.ts';
import type { GraphName } from '../contract/names.ts';
import type { IndexWork, Progress, SwitchStep, WorkStep } from '../contract/operation.ts';
import type { Capabilities } from '../contract/replica.ts';
import type { Proof } from '../contract/routes/agents.ts';
import type { ElementName, GraphSchema } from '../contract/schema/schema.ts';
import type { GraphConfig, GraphSpec } from '../contract/schema/spec.ts';

/**
 * - `refused`: the engine said no, and will again until something changes.
 * - `unavailable`: the call did not run, and may be tried again.
 * - `outcomeUnknown`: the call may have run, or may still.
 */
export type EngineFailure = 'refused' | 'unavailable' | 'outcomeUnknown';

/** The message is the engine's own where it gave one. Operators see it, so it holds no secret. */
export class EngineError extends Error {
  readonly failure: EngineFailure;

  constructor(failure: EngineFailure, message: string, options?: ErrorOptions) {
    super(message, options);
    this.failure = failure;
  }
}

/** A refusal that lasts until the server is restarted. */
export class NeedsRestart extends EngineError {
  constructor(message: string) {
    super('refused', message);
  }
}

/** The server cannot reach storage that all servers share, so the others may be answering wrongly. */
export class StorageLost extends EngineError {
  constructor(message: string) {
    super('refused', message);
  }
}

export function isRefusal(error: unknown): error is EngineError {
  return error instanceof EngineError && error.failure === 'refused';
}

/** How to reach one stock server. Under DNS `master` and `peers` change, so read them at each use. */
export interface ServerSettings {
  id: string;
  url: string;
  gremlinUrl: string | null;
  /** The name under which its address was found. Under TLS, its certificate has this name. */
  dnsName?: string;
  master: boolean;
  credentials: { username: string; password: string } | null;
  /**
   * Every other server of the cluster, which takes the same credentials. Some caches can be reached or
   * refreshed only through another server. Absent when they are not known, which is not the same as none.
   */
  peers?: Pick<ServerSettings, 'url' | 'gremlinUrl' | 'dnsName' | 'master'>[];
}

/** A server that the coordinator knows. */
export interface Peer {
  url: string;
  dnsName?: string | null;
  /** An agent reaches it now. */
  live?: boolean;
  /** The `bootId` of its server's run, and of those that were replaced, the newest first. */
  bootId?: string | null;
  formerBoots?: string[];
}

export interface GraphRef extends GraphName {
  uid: string;
  origin: 'created' | 'adopted';
  /** When an earlier graph of this name was dropped, if that was within the last day. */
  nameDroppedAt: string | null;
  /** Its create has ended, so it may hold callers' data. */
  wasReady?: boolean;
  /** What its create asked for. Its secrets are hidden. */
  spec?: GraphSpec;
  /** The attempt that a change belongs to, for an engine that can fence it in storage. */
  operation?: { id: string; attempt: number } | null;
  /** A small number that no other replica has. Null where the coordinator gives none. */
  ordinal?: number | null;
  /** One of its indexes is being built or dropped by us. */
  hasIndexWork?: boolean;
  /** Those of its cluster. */
  settings?: ClusterSettings;
}

/** A proof, with what else its query showed of the graph on that server. */
export interface Reading extends Proof {
  /** The graph's requests must keep to one replica, as where each caches data by itself. */
  pinned?: boolean;
  /** What `bind` would change on the server, each as words that follow "to". */
  pending?: string[];
  /** What `bind` has just changed, in the same words. */
  done?: string[];
}

export interface ServerInfo {
  version: string;
  capabilities: Capabilities;
  /** Differs after each start of the server. Null where the engine cannot tell. */
  bootId: string | null;
  /** What an operator may want to know, and is no fault. */
  notes?: string[];
}

export interface Listing {
  spaces: string[];
  /** With a uid where the engine stores ours. */
  graphs: (GraphName & { uid?: string })[];
  /** The server opened no graph in order to list it. */
  passive?: true;
}

/** How a piece of an index operation's step has ended. */
export type Piece =
  | { state: 'done'; done?: number }
  /** It can never succeed. Any other failure is thrown, and tried again. */
  | { state: 'refused'; why: string }
  | ({ state: 'going'; heldUp?: string } & Partial<Omit<Progress, 'rate'>>);

/** For an engine whose indexes are built and dropped in steps. Its calls run beside the graph's others. */
export interface IndexAdmin {
  /** Each does a piece of a step, of about a second. It keeps nothing, so any server can do the next. */
  work: Record<
    WorkStep,
    (graph: GraphRef, index: IndexWork, signal: AbortSignal) => Promise<Piece>
  >;
  /** Changes the schema. It succeeds where the index is gone. */
  switch(
    graph: GraphRef,
    index: Pick<IndexWork, 'name' | 'goal'> & { step: SwitchStep },
    signal: AbortSignal,
  ): Promise<void>;
  /** What an unfinished index waits for, as a sentence. Undefined while the engine is at work on it. */
  whyStuck(graph: GraphRef, name: string, signal: AbortSignal): Promise<string | undefined>;
}

/** How an engine's remedy hears from the coordinator, and answers it. */
export interface AgentLink {
  api: Api;
  mirror: Mirror;
  session: {
    params: { cluster: string; replica: string };
    membership?: { incarnation: string } | undefined;
  };
}

/**
 * What an agent or `doctor` does to one server. Every call can be repeated, has a deadline of its own
 * and fails with an `EngineError`. Calls for one graph never overlap on one agent.
 */
export interface Admin {
  /** Cheap: it is the liveness probe, called every second. Refuses a server that cannot be managed. */
  describe(signal: AbortSignal): Promise<ServerInfo>;

  /** Gives it the cluster's replicas, for an engine whose calls must reach servers that have no agent too. */
  meet?(replicas: () => readonly Peer[]): void;

  /** The graphs that exist now. One that only a stale server remembers is not among them. */
  list(signal: AbortSignal): Promise<Listing>;

  /** Whether the engine holds a graph under this name, whoever made it. */
  exists(graph: GraphRef, signal: AbortSignal): Promise<boolean>;

  /**
   * Makes the storage, or finds what an earlier attempt made, and leaves it with no schema and no data.
   * Refuses, with the reason, when an earlier graph of the name could show through on any replica.
   * Gives the schema as `prove` would, if it has read that anyway.
   */
  create(graph: GraphRef, config: GraphConfig, signal: AbortSignal): Promise<Proof | null>;

  /**
   * As `create`, for storage that a caller's own call has just made: what that call put in it stays. It
   * awaits `fence` before it changes anything, which fails if the work has gone to another agent.
   */
  acceptCreated(
    graph: GraphRef,
    fence: () => Promise<unknown>,
    signal: AbortSignal,
  ): Promise<Proof | null>;

  /**
   * Adds what the graph lacks of `schema`. Refuses by name what the engine cannot express. An index that may have
   * something to fill is left unfinished.
   */
  applySchema(graph: GraphRef, schema: GraphSchema, signal: AbortSignal): Promise<void>;

  /** Deletes labels, with their elements, and properties. It succeeds where they are gone. */
  removeElements?(graph: GraphRef, elements: ElementName[], signal: AbortSignal): Promise<void>;
  indexes?: IndexAdmin;
  /** It takes a few seconds at most. */
  measure(graph: GraphRef, signal: AbortSignal): Promise<GraphSize>;
  /** Deletes the graph for the whole cluster. Succeeds when it is absent. */
  drop(graph: GraphRef, signal: AbortSignal): Promise<void>;

  /**
   * Makes this server serve an existing graph, and returns when it does. It never makes one. Gives what
   * `prove` would, if it has run that query anyway.
   */
  bind(graph: GraphRef, signal: AbortSignal): Promise<Reading | void>;

  /** After a drop, returns when this server no longer serves the graph. */
  release(graph: GraphRef, signal: AbortSignal): Promise<void>;

  /** Runs a real query, and gives the schema as this server sees it. It changes and binds nothing. */
  prove(graph: GraphRef, signal: AbortSignal): Promise<Reading>;

  /**
   * Makes this server read the schema from storage again, and says whether it provably did. `expected`
   * is what it should then prove. Without `mayWrite` it only reads.
   */
  refresh(
    graph: GraphRef,
    options: { expected: Proof | null; mayWrite: boolean },
    signal: AbortSignal,
  ): Promise<boolean>;

  /** For a detach: undoes whatever was changed in the graph or on this server. */
  unmark?(graph: GraphRef, signal: AbortSignal): Promise<void>;

  /** What is wrong with the server as a whole. It writes nothing, and is called every few seconds. */
  diagnose(signal: AbortSignal): Promise<Finding[]>;

  /** When the server started, by its own clock, if it can be the master. Otherwise 0. */
  masterSince?(signal: AbortSignal): Promise<number>;

  /** Runs a script on one of the threads that clients' scripts share, and gives that thread's name. */
  nameThread?(this: void, signal: AbortSignal): Promise<string>;

  /** Gives a step that waits until the engine's own remedy is asked of this replica, and applies it. */
  remedies?(agent: AgentLink): (signal: AbortSignal) => Promise<void>;
}
