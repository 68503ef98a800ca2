/** Every bound that a caller of the API can meet. */
export const limits = {
  /** A request's body. */
  bodyBytes: 256 * 1024,
  /** A body that holds schemas. */
  schemaBytes: 4 * 1024 * 1024,
  /** An agent's report. */
  reportBytes: 16 * 1024 * 1024,
  /** The bindings in it. */
  reportsPerBatch: 500,
  /** The elements of one schema. */
  schemaElements: 10_000,
  /** The graphs of one plan or apply. */
  graphsPerApply: 1000,
  /** A built-in graph's search indexes. */
  searchIndexes: 16,
  /** The properties of one of those. */
  searchProperties: 32,
  /** The entries of a create's `config`. */
  configEntries: 100,
  /** A list's `limit`. */
  pageSize: 1000,
  /** A `timeout`. */
  waitMs: 5 * 60_000,
  /** An acknowledgement or a silence. */
  muteMs: 30 * 24 * 3_600_000,
  /** What is kept of an engine's message. */
  messageLength: 2000,
  /** The ended operations that each cluster keeps. */
  endedOperations: 1000,
  /** What is kept of a request's shape. */
  shapeLength: 500,
  /** What is kept of a caller's name. */
  callerLength: 100,
  /** The open requests that each gateway lists, the oldest first. */
  openListed: 200,
  /** How long digests, charts and the slow log are kept. */
  queriesKeptMs: 24 * 3_600_000,
  /** Each cluster's slow log. */
  slowRequests: 10_000,
  /** The blocked digests of a cluster, and of each graph. */
  blockedDigests: 100,
  /** A guard's deadline. */
  deadlineMs: 5 * 60_000,
  /** A query in the console. */
  consoleLength: 20_000,
  /** The rows of its answer. */
  consoleRows: 200,
  /** The size of its answer. */
  consoleBytes: 4 * 1024 * 1024,
  /** Its time. */
  consoleMs: 20_000,
  /** Active tokens. */
  tokens: 1000,
  /** A session of the dashboard. */
  sessionMs: 12 * 3_600_000,
  /** One token's sessions. One more ends the oldest. */
  sessionsPerToken: 200,
  /** One token's watches, on each coordinator. */
  watchersPerToken: 1000,
  /** One token's open calls that wait, on each coordinator. */
  waitsPerToken: 1000,
  /** A token may spend this many seconds of its rate at once. */
  burstSeconds: 10,
  /** An agent's token gets this many times the rate and the waits, as a cluster's parts may share it. */
  agentRateFactor: 10,
  /** Audit entries for a token's denied calls, and for a viewer's sign-ins. */
  unprivilegedEntries: { perSecond: 1, burst: 200 },
  /** Unknown tokens and sessions, from each address. */
  failedAttempts: { perSecond: 1, burst: 20 },
} as const;

/** The timing that the parts agree on. */
export const timing = {
  /** Agents and gateways renew their lease, and the watch sends a heartbeat, this often. */
  heartbeatMs: 1000,
  /** A watch that has heard nothing for this long is disconnected. */
  silenceMs: 5000,
  /** An agent gives up its work this long after it sent the last heartbeat that was answered. */
  fenceMs: 8000,
  /** A gateway renews the lease of its operation four times in this long. */
  operationLeaseMs: 20_000,
  /** A gateway without a lease learns of a schema change from the agents within this long. */
  spreadMs: 5000,
  /** A shield that is told to stop gives its open requests this long. */
  shieldDrainMs: 8000,
  /** A call that deletes has this long, so one that got no answer may run for this long. */
  deleteMs: 60_000,
  /** A delete that is open for longer waits for an operator. */
  deleteExpiryMs: 15 * 60_000,
} as const;
