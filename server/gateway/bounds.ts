const MIB = 1024 * 1024;

/** Every bound that a caller of the gateway can meet. docs/gateway.md lists them. */
export const bounds = {
  heldRequests: 2000,
  heldBytes: 64 * MIB,
  /** Of the held requests, those that wait for one graph's guards. */
  waitingPerGraph: 256,
  /** Each is a shape, a graph and a caller. */
  digests: 1000,
  /** More of them, for slow requests alone. */
  slowDigests: 200,
  slowPerWindow: 20,
  /** A body up to this size is read before it is sent, which takes one write. Larger ones stream. */
  smallBodyBytes: 64 * 1024,
  /** Scripts, creates, schema writes and WebSocket frames are always read whole. */
  wholeBodyBytes: 4 * MIB,
  /** All such bodies that are not small. */
  uploadBytes: 256 * MIB,
  wholeReplyBytes: 32 * MIB,
  connections: 10_000,
  connectMs: 2000,
  /** How long a replica may stay silent before or within an answer. */
  answerMs: 5 * 60_000,
  /** The deadline of the gateway's own questions to a replica. */
  checkMs: 10_000,
  /** Questions to the engine about unknown graphs, which can each cost it a scan of its metadata. */
  lookupsPerSecond: 20,
  /** How long the engine may take to answer a create, a drop or a schema write. */
  changeMs: 45_000,
  taskWaitMs: 10_000,
  followedTasks: 256,
  followMs: 24 * 3_600_000,
  retryAfterSeconds: 1,
  /** At a stop, a connection that has been unused for this long is taken to be free. */
  quietMs: 1000,
  /** A worker that answers the primary nothing for this long is replaced. */
  workerSilenceMs: 30_000,

  /** With this much open, a client's WebSocket is not read until something ends. */
  requestsPerSocket: 4096,
  bytesPerSocket: 16 * MIB,
  /** The frames of all open WebSocket requests. */
  socketBytes: 256 * MIB,
  /** With this much of its answers unread, a client's replicas are not read either. */
  unreadBytes: MIB,
  answerFrameBytes: 100 * MIB,
  sessionsPerSocket: 1024,
  /** Beyond this, a client gets a link to another replica only if no linked one will do. */
  linksPerSocket: 8,
  /** Requests of one client that run at once, where each needs a link of its own. */
  loneLinksPerSocket: 64,
  idleLinkMs: 60_000,
  /** Pings show that the server lives, so a request may take as long as any evaluation timeout. */
  socketAnswerMs: 3_600_000,
  pingMs: 1000,
  /** A server's pause for garbage collection must fit. */
  pongMs: 30_000,
  lostPongMs: 5000,
  clientPingMs: 30_000,
} as const;
