/** What the servers' settings mean for following a graph's log. */
import { z } from 'zod';
import type { LogGap } from '../../../contract/indexes/protection.ts';
import type { LogTerms } from '../../follow.ts';

/** How far a server's clock may be from the database's. */
const CLOCK_SKEW_MS = 10_000;

const loggedGraph = z.object({
  name: z.string(),
  logged: z.boolean(),
  batchLoading: z.boolean(),
  writeMs: z.number(),
  logWriteMs: z.number(),
  keptMs: z.number().nullable(),
});

export const logSettings = z.object({
  startedAt: z.number(),
  now: z.number(),
  graphs: z.array(loggedGraph),
});

export interface LoggingServer {
  id: string;
  /** Its version, when that is one whose private fields were never tested. */
  untested?: string;
  /** Its agent reaches it, so it may take writes, and it has never said how it logs, for this reason. */
  silence?: string;
  startedAt?: number;
  /** The least by which its clock is off. */
  skewMs?: number;
  /** Absent while it has not answered, or does not have the graph open. */
  graph?: z.infer<typeof loggedGraph>;
}

/** A commit writes its log entry, then its data, then its indexes, and retries each for a time. */
const commitMsOf = ({ graph }: LoggingServer): number =>
  CLOCK_SKEW_MS + (graph ? graph.logWriteMs + 2 * graph.writeMs : 0);

function gapOf(servers: LoggingServer[], commitMs: number): LogGap | null {
  const where = (test: (server: LoggingServer) => unknown): string =>
    servers
      .filter(test)
      .map(({ id }) => id)
      .sort()
      .filter((_, place) => place < 5)
      .join(', ');
  const untested = servers.find((server) => server.untested !== undefined)?.untested;
  if (untested !== undefined)
    return {
      reason: 'untestedVersion',
      message: `The log is not read on JanusGraph ${untested}, as that needs private fields of an untested version.`,
      advice:
        'Run a version that "graphwarden doctor" names as tested, or a Graphwarden that knows this one.',
      setting: null,
    };
  const unlogged = where(({ graph }) => graph?.logged === false);
  if (unlogged)
    return {
      reason: 'logDisabled',
      message: `The graph's write-ahead log is off on ${unlogged}.`,
      advice:
        '`graphwarden index protect` turns the log on, with no restart. Until then only the routine verify mends the index.',
      setting: 'tx.log-tx=true',
    };
  const loading = where(({ graph }) => graph?.batchLoading);
  if (loading)
    return {
      reason: 'batchLoading',
      message: `Batch loading is on at ${loading}, and its commits skip the log.`,
      advice: 'Turn it off when the load is done. The index is then repaired by itself.',
      setting: 'storage.batch-loading=false',
    };
  if (where(({ graph }) => (graph?.keptMs ?? Infinity) < 2 * commitMs))
    return {
      reason: 'logExpires',
      message: "The log's entries expire before their transactions are sure to have ended.",
      advice: 'Keep them for days, so that the follower can also catch up after an outage.',
      setting: 'log.tx.ttl=604800000',
    };
  const skewed = where(({ graph, skewMs = 0 }) => graph && skewMs > CLOCK_SKEW_MS);
  if (skewed)
    return {
      reason: 'clockSkew',
      message: `The clock of ${skewed} is over ${CLOCK_SKEW_MS / 1000} s from the database's, so its log entries may be missed.`,
      advice: 'Synchronise the clocks. The index is then repaired by itself.',
      setting: null,
    };
  const silent = where((server) => server.silence);
  const why = servers.find((server) => server.silence)?.silence;
  if (!why) return null;
  return {
    reason: 'serverSilent',
    message: `The indexer has had no answer from ${silent}, so commits there may not be logged. ${why.slice(0, 300)}`,
    advice:
      "Check that the indexer reaches the replica's address, and that the server takes its credentials. The index is then repaired by itself.",
    setting: null,
  };
}

/** Undefined when no server has said how it logs the graph. */
export function termsOf(servers: LoggingServer[]): LogTerms | undefined {
  const tested = servers.every(({ untested }) => untested === undefined);
  if (tested && !servers.some(({ graph }) => graph)) return undefined;
  const commitMs = Math.max(...servers.map(commitMsOf));
  const keptMs = Math.min(...servers.map(({ graph }) => graph?.keptMs ?? Infinity));
  return {
    gap: gapOf(servers, commitMs),
    readable: tested && servers.some(({ graph }) => graph?.logged),
    commitMs,
    keptMs: Number.isFinite(keptMs) ? keptMs : null,
    servers: Object.fromEntries(servers.map(({ id, startedAt }) => [id, startedAt ?? null])),
  };
}
