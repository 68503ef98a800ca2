/** Every bound that a caller of the API can meet. docs/api.md lists them. */
export const limits = {
  bodyBytes: 256 * 1024,
  /** In place of `bodyBytes`, for a body that holds schemas. */
  schemaBytes: 4 * 1024 * 1024,
  reportBytes: 16 * 1024 * 1024,
  reportsPerBatch: 500,
  schemaElements: 10_000,
  graphsPerApply: 1000,
  searchIndexes: 16,
  searchProperties: 32,
  configEntries: 100,
  pageSize: 1000,
  waitMs: 5 * 60_000,
  muteMs: 30 * 24 * 3_600_000,
  messageLength: 2000,
  /** Kept for each cluster. */
  endedOperations: 1000,
  shapeLength: 500,
  callerLength: 100,
  /** Of each gateway's open requests, the oldest. */
  openListed: 200,
  queriesKeptMs: 24 * 3_600_000,
  /** Kept for each cluster. */
  slowRequests: 10_000,
  /** For a cluster, and for each graph. */
  blockedDigests: 100,
  deadlineMs: 5 * 60_000,
  consoleLength: 20_000,
  consoleRows: 200,
  consoleBytes: 4 * 1024 * 1024,
  consoleMs: 20_000,
  tokens: 1000,
  sessionMs: 12 * 3_600_000,
  sessionsPerToken: 200,
  /** On each coordinator. */
  watchersPerToken: 1000,
  /** For a viewer's or an operator's token, on each coordinator. */
  waitsPerToken: 1000,
  /** A token may spend this many seconds of its rate at once. */
  burstSeconds: 10,
  /** All the agents and gateways of a cluster may share one token. */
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
