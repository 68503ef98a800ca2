import type { Protocol } from '../../engines/protocol.ts';
import { createMetrics } from '../../runtime/health.ts';
import type { Running } from '../../runtime/listen.ts';
import type { Log } from '../../runtime/log.ts';
import type { FollowedTasks } from '../changes/tasks.ts';
import { Front } from '../front.ts';
import { sumOf } from '../metrics/traffic.ts';
import type { PrimaryCalls, WorkerCalls } from './calls.ts';
import { Pipe } from './pipe.ts';
import { TableCopy } from './table-copy.ts';

/** Serves clients by the primary's table and settings. Node ends it at once if the primary dies. */
export function startWorker(protocol: Protocol, log: Log, stopping: AbortSignal): Promise<Running> {
  return new Promise((started) => {
    const mirror = new TableCopy();
    const metrics = createMetrics();
    let front: Front | undefined;
    const allTasks: FollowedTasks = {
      follows: (graph) => primary.ask('follows', graph),
      catchUp: (graph) => primary.ask('catchUp', graph),
    };
    const primary: Pipe<PrimaryCalls> = new Pipe(process, {
      draft: (changes) => mirror.draft(changes),
      update(update) {
        mirror.update(update);
        front?.follow(update.whole ? undefined : update.changes);
      },
      async listen(settings) {
        front = new Front(settings, { protocol, mirror, metrics, log, stopping, allTasks });
        const url = await front.listen();
        const { requests } = front;
        const stopped = front.run().then(() => primary.ask('keepEnded', requests.takeEnded()));
        started({ url, stopped });
        return url;
      },
      traffic: () => front?.traffic() ?? sumOf([]),
      samples: () => metrics.getMetricsAsJSON(),
      listOpen: () => front?.requests.list() ?? { open: [], unlisted: 0 },
      takeEnded: () => front?.requests.takeEnded() ?? { digests: [], replicas: [], slow: [] },
      stopRequest: (order) => front?.requests.stop(order) ?? null,
      follows: (graph) => front?.tasks.follows(graph) ?? false,
      catchUp: async (graph) => front?.tasks.catchUp(graph),
      ping() {},
    } satisfies WorkerCalls);
    primary.tell('hello');
  });
}
