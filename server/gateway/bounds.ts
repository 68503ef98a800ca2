const MIB = 1024 * 1024;

/** Every bound that a caller of the gateway can meet. docs/gateway.md lists them. */
export const bounds = {
  heldRequests: 2000,
  heldBytes: 64 * MIB,
  /** A body up to this size is read before it is sent, which takes one write. Larger ones stream. */
  smallBodyBytes: 64 * 1024,
  /** Scripts, creates and schema writes are always read whole. */
  wholeBodyBytes: 4 * MIB,
  wholeReplyBytes: 32 * MIB,
  connections: 10_000,
  connectMs: 2000,
  /** How long a replica may stay silent before or within an answer. */
  answerMs: 5 * 60_000,
  /** The deadline of the gateway's own questions to a replica. */
  checkMs: 10_000,
  /** Questions to the engine about unknown graphs, which can each cost it a scan of its metadata. */
  lookupsPerSecond: 20,
  /** A turn lasts 60 s: a change and the wait for its task must both fit. */
  changeMs: 45_000,
  taskWaitMs: 10_000,
  followedTasks: 256,
  followMs: 24 * 3_600_000,
  retryAfterSeconds: 1,
  stopMs: 5000,
} as const;
