import { messageOf } from '../../runtime/errors.ts';
import { Bell } from '../../runtime/bell.ts';
import { repeat } from '../../runtime/repeat.ts';
import {
  enrolFollowers,
  recordFollowError,
  leaseFollowers,
} from '../../store/index-work/followers.ts';
import { REST_MS, readLog, LEASE_MS } from './read-log.ts';
import type { FollowContext } from './read-log.ts';

/** Each takes one of a server's few script threads. */
const GRAPHS_AT_ONCE = 4;
const LOOK_MS = 500;
const ENROL_MS = 1000;

/** Follows the logs of a cluster's graphs until `signal` aborts, shared by leases with any other indexers. */
export async function followLogs(context: FollowContext, cluster: string): Promise<void> {
  const { sql, log, signal } = context;
  const reads = new Map<string, Promise<void>>();
  const ended = new Bell();

  async function fail(graph: string, error: unknown): Promise<void> {
    if (signal.aborted) return;
    const words = messageOf(error);
    await recordFollowError(sql, graph, words, REST_MS.busy).catch(() =>
      log.warn({ graph }, `reading its log failed, and will be tried again: ${words}`),
    );
  }

  /** Goes on for as long as more is due than it has room for. */
  async function look(): Promise<void> {
    for (let more = true; more && !signal.aborted;) {
      const limit = await ended.until(
        () => GRAPHS_AT_ONCE - reads.size || undefined,
        LEASE_MS,
        signal,
      );
      if (!limit) continue;
      const graphs = await leaseFollowers(sql, cluster, {
        limit,
        leaseMs: LEASE_MS,
        busy: [...reads.keys()],
      });
      for (const graph of graphs) {
        const read = readLog(context, graph).catch((error: unknown) => fail(graph, error));
        reads.set(
          graph,
          read.finally(() => {
            reads.delete(graph);
            ended.ring();
          }),
        );
      }
      more = graphs.length === limit;
    }
  }

  await Promise.all([
    repeat('finding logs to follow', ENROL_MS, () => enrolFollowers(sql, cluster), log, signal),
    repeat('following the logs', LOOK_MS, look, log, signal),
  ]);
  await Promise.all(reads.values());
}
