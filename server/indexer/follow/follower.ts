import { messageOf } from '../../runtime/errors.ts';
import { Bell } from '../../runtime/bell.ts';
import { repeat } from '../../runtime/repeat.ts';
import { enrolFollowers, recordFollowError, takeTurns } from '../../store/index-work/followers.ts';
import { REST_MS, takeTurn, TURN_MS } from './turn.ts';
import type { FollowContext } from './turn.ts';

/** Each takes one of a server's few script threads. */
const GRAPHS_AT_ONCE = 4;
const LOOK_MS = 500;
const ENROL_MS = 1000;

/** Follows the logs of a cluster's graphs until `signal` aborts, in turns with any other indexers. */
export async function followLogs(context: FollowContext, cluster: string): Promise<void> {
  const { sql, log, signal } = context;
  const turns = new Map<string, Promise<void>>();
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
        () => GRAPHS_AT_ONCE - turns.size || undefined,
        TURN_MS,
        signal,
      );
      if (!limit) continue;
      const graphs = await takeTurns(sql, cluster, {
        limit,
        turnMs: TURN_MS,
        busy: [...turns.keys()],
      });
      for (const graph of graphs) {
        const turn = takeTurn(context, graph).catch((error: unknown) => fail(graph, error));
        turns.set(
          graph,
          turn.finally(() => {
            turns.delete(graph);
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
  await Promise.all(turns.values());
}
