import type { IncomingHttpHeaders } from 'node:http';
import type { GraphName } from '../contract/names.ts';
import type { Problem } from '../contract/api/problem.ts';
import type { GraphConfig } from '../contract/schema/spec.ts';
import type { Query } from '../gremlin/aliases.ts';

/** How many graphs one request may name. */
export const MOST_GRAPHS = 16;

/** Whether the gateway's table has the graph. */
export type Listed = (graph: GraphName) => boolean;

export interface ClientRequest {
  method: string;
  /** The path and query, as they were sent. */
  target: string;
  headers: IncomingHttpHeaders;
  /** Given only after `classify` has asked for it. */
  body?: Buffer;
}

/** A whole answer. Its body is not compressed. */
export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** What a replica must offer to take a request. */
export interface Need {
  /** It must be ready for each of these. */
  graphs: readonly GraphName[];
  /** Only a replica with the capability `provisions` will do. */
  provisioner: boolean;
  port: 'rest' | 'gremlin';
  /** Its caller has asked for this replica alone. */
  replica?: string | undefined;
}

/** How a port's ways differ from those of the address that the client believes it is calling. */
export interface Translation {
  /** The only headers to send, as a flat list of names and values. Without it the caller's own are sent. */
  requestHeaders?(headers: IncomingHttpHeaders): string[];
  /** Set on an answer that is not an error. */
  responseHeaders: Record<string, string>;
  /** Any other answer, as the client expects it. With this, answers are read whole. */
  unwrap?(reply: Reply): Reply;
  /** An error, as the client expects it. */
  translate(error: Reply): Reply;
  /** Whether the error proves that nothing ran because this replica lacks the graph. */
  unbound(error: Reply): boolean;
}

export interface Sending extends Need {
  /** The path and query to send: the form that was classified, which the engine cannot read otherwise. */
  target: string;
  /** Each is sent in place of the caller's. */
  method?: string;
  body?: Buffer;
  contentType?: string;
  /** How to send it where not every Gremlin port can be reached. `somePort`: one that could take it can. */
  overRest?(somePort: boolean): Partial<Sending>;
  translation?: Translation;
  /** See `Aim`. */
  unlisted?: readonly GraphName[];
  delegates?: Delegation | undefined;
  query?: Query;
  /** It can keep one of the server's few threads for any length of time, whether its caller waits or not. */
  takesThread?: boolean;
  /** Why a success that took the server so long may be false, if it may. Its outcome is then unknown. */
  distrust?(this: void, tookMs: number): string | undefined;
}

/** A create or a drop that an agent runs in place of the call in a caller's script, which would not be safe. */
export interface Delegation {
  kind: 'create' | 'drop';
  graph: GraphName;
  /** Sent first, in place of the script. It does nothing, and succeeds only if the caller may run that. */
  trial: string;
  /** Sent once the operation is done, for the caller's answer. */
  then: string;
}

/** What the earlier scripts of a session have left. */
export interface SessionMemory {
  /** The graph that each variable came from. */
  variables: Map<string, GraphName>;
  /** The paths of the graphs with a schema change that is not committed yet. */
  defining: Set<string>;
}

/** The graphs that a Gremlin request is for. */
export interface Aim {
  graphs: readonly GraphName[];
  /**
   * Names that the table lacks, and that may be graphs or anything else that the servers have bound. The
   * request waits for those that the coordinator knows. Of the rest the servers are the judges: it goes to
   * one after another until one does not refuse its aliases.
   */
  unlisted: readonly GraphName[];
  /** The graph whose schema the script changes. */
  changes: GraphName | undefined;
  delegates?: Delegation;
  /** Why it must not be run. */
  refusal?: string;
}

/** Gremlin over WebSocket, on the replicas' Gremlin port. */
export interface SocketProtocol {
  path: string;
  /**
   * The server does not keep the user with the connection, so a request is sure to run as its caller only
   * if it is the one that drew the challenge.
   */
  forgetsUser: boolean;
  /** A script that rolls back what a session has open, for a server that does not do so as the session ends. */
  endSession?: string;
  /** It never throws, whatever the query. It keeps a session's `memory` up to date. */
  aim(query: Query, listed: Listed, memory?: SessionMemory): Aim;
  /** See `Sending`. */
  distrust?(query: Query, tookMs: number): string | undefined;
  /** How the query named this graph. */
  aliasOf(query: Query, graph: GraphName): [alias: string, target: string];
}

export interface SpaceDrop {
  space: string;
  /** Whether the engine would delete this graph with it. */
  takes(this: void, graph: GraphName): boolean;
}

/** A request that is about no one graph's existence or schema. */
export interface PlainRoute extends Sending {
  /** `describe` is the native GET of a graph. `other` names no graph. */
  kind: 'data' | 'script' | 'task' | 'describe' | 'other';
  /** It changes nothing, and so may be sent twice. */
  read: boolean;
  drops?: SpaceDrop;
}

/** A request that runs as an operation on `graph`. */
export interface ChangeRoute extends Sending {
  kind: 'create' | 'drop' | 'schema';
  graph: GraphName;
  /** For a create: what the spec records. */
  config?: GraphConfig;
}

export type Route = PlainRoute | ChangeRoute;

/** `needsBody` asks to be called again with the body. */
export type Classified = Route | { kind: 'refused'; reply: Reply } | { kind: 'needsBody' };

/** What the gateway knows of an engine's own protocol. It is pure, and holds no credentials. */
export interface Protocol {
  /** The servers take creates and drops to the coordinator, so they hold no graph that it lacks. */
  coordinated: boolean;

  /** The target of a cheap GET. Any answer to it shows that a port is serving. */
  ping: string;

  /** Undefined for an engine that takes no WebSockets. */
  socket: SocketProtocol | undefined;

  /** It never throws, whatever the request. */
  classify(request: ClientRequest, listed: Listed): Classified;

  /** A request that has no `query`, with `?` for each value and id. */
  shapeOf(request: ClientRequest): string;
  /** The gateway's own refusal, in the shape of the engine's errors. */
  refuse(problem: Problem): Reply;

  /** What the engine says to this request when the graph does not exist. */
  missing(route: Route, graph: GraphName): Reply;

  /** Whether an answer outside a translation proves that nothing ran because this replica lacks the graph. */
  lacks(reply: Reply, graph: GraphName): boolean;

  /** What the engine says to a create whose name is taken. */
  taken(graph: GraphName): Reply;

  /** The target of a GET that shows whether the graph exists, to a caller who may `use` or `manage` it. */
  check(graph: GraphName, right: 'use' | 'manage'): string;

  /** Reads the answer to `check`. One that is `rejected` goes back to the caller. */
  readCheck(reply: Reply): 'exists' | 'absent' | 'rejected';

  /** What the answer to a change shows. `notRun` needs proof, since nothing is cleaned up after it. */
  outcome(route: ChangeRoute, reply: Reply): 'applied' | 'notRun' | 'refused';

  /** The engine's words in an error. */
  complaint(reply: Reply): string;

  /** When an applied change takes effect later, the target of a GET that follows its task. */
  taskOf(route: ChangeRoute, reply: Reply): string | undefined;

  /** Reads the answer to that GET. `hidden`: this caller will never be told. */
  readTask(reply: Reply): 'running' | 'ended' | 'hidden';
}
