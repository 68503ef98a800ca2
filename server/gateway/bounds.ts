const MIB = 1024 * 1024;

/** Every bound that a caller of the gateway can meet. */
export const bounds = {
  /** Requests that wait for a replica or an operation. */
  heldRequests: 2000,
  /** Their bodies. */
  heldBytes: 64 * MIB,
  /** Of the held requests, those that wait for one graph's guards. */
  waitingPerGraph: 256,
  /** Digests in use, each with its graph and caller. The rest count as `other`. */
  digests: 1000,
  /** More of them, for slow requests alone. */
  slowDigests: 200,
  /** Entries of the slow log in each 5 s, the slowest first. */
  slowPerWindow: 20,
  /** A body up to this size is read before it is sent, which takes one write. Larger ones stream. */
  smallBodyBytes: 64 * 1024,
  /** Scripts, creates, schema writes and WebSocket frames are always read whole. */
  wholeBodyBytes: 4 * MIB,
  /** All such bodies that are not small. */
  uploadBytes: 256 * MIB,
  /** An answer that is read whole, such as an error. Others stream. */
  wholeReplyBytes: 32 * MIB,
  /** Clients' connections. */
  connections: 10_000,
  /** How long a replica may take to accept a connection. */
  connectMs: 2000,
  /** How long a replica may stay silent before or within an answer. */
  answerMs: 5 * 60_000,
  /** The deadline of the gateway's own questions to a replica. */
  checkMs: 10_000,
  /** Questions to the engine about unknown graphs, which can each cost it a scan of its metadata. */
  lookupsPerSecond: 20,
  /** How long the engine may take to answer a create, a drop or a schema write. */
  changeMs: 45_000,
  /** How long a schema write's answer waits for its task. A longer task is followed. */
  taskWaitMs: 10_000,
  /** Such tasks at once. */
  followedTasks: 256,
  /** How long each is followed. */
  followMs: 24 * 3_600_000,
  /** The `Retry-After` of a 503. */
  retryAfterSeconds: 1,
  /** At a stop, a connection that has been unused for this long is taken to be free. */
  quietMs: 1000,
  /** A worker that answers the primary nothing for this long is replaced. */
  workerSilenceMs: 30_000,

  /** With this many requests open, a client's WebSocket is not read until one ends. */
  requestsPerSocket: 4096,
  /** The same for their size. */
  bytesPerSocket: 16 * MIB,
  /** The frames of all open WebSocket requests. */
  socketBytes: 256 * MIB,
  /** With this much of its answers unread, a client's replicas are not read either. */
  unreadBytes: MIB,
  /** One frame of an answer. */
  answerFrameBytes: 100 * MIB,
  /** The sessions of one WebSocket. */
  sessionsPerSocket: 1024,
  /** Beyond this, a client gets a link to another replica only if no linked one will do. */
  linksPerSocket: 8,
  /** Requests of one client that run at once, where each needs a link of its own. */
  loneLinksPerSocket: 64,
  /** An unused link to a replica is closed after this long. */
  idleLinkMs: 60_000,
  /** Pings show that the server lives, so a request may take as long as any evaluation timeout. */
  socketAnswerMs: 3_600_000,
  /** A replica that has something open is pinged this often. */
  pingMs: 1000,
  /** It is silent after this long, in which a pause for garbage collection must fit. */
  pongMs: 30_000,
  /** The same once it is reported lost. */
  lostPongMs: 5000,
  /** A client is pinged this often. */
  clientPingMs: 30_000,
} as const;
