import { parseDuration } from '../../contract/duration.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { detachmentRoutes } from '../../contract/routes/detachment.ts';
import { pause } from '../../runtime/pause.ts';
import { forgetIndexes } from '../../store/index-work/leaving.ts';
import { forgetQueries } from '../../store/queries/reports.ts';
import type { Call, Handlers } from '../context.ts';
import { indexObstacles } from '../indexes/leaving.ts';
import {
  attach,
  beginDetach,
  forgetSome,
  noteUnmarked,
  obstaclesIn,
  refuseDetach,
  requireDetachable,
} from '../rules/detachment.ts';
import { clusterView } from './clusters.ts';

const LOOK_MS = 250;

/** Waits for a moment when no work is open. What only an operator can clear is refused at once. */
async function untilIdle(
  call: Call,
  cluster: string,
  leaveDeadLetters: boolean,
  leftMs: () => number,
): Promise<void> {
  const askedAt = new Date(call.leases.now()).toISOString();
  for (;;) {
    const state = await call.ledger.read(cluster);
    if (state.cluster?.detachment) return;
    requireDetachable(state);
    const indexes = await indexObstacles(call.database, state, { askedAt, leaveDeadLetters });
    const obstacles = [...indexes.lasting, ...obstaclesIn(state), ...indexes.passing];
    if (obstacles.length === 0) return;
    if (indexes.lasting.length > 0 || leftMs() <= 0 || call.signal.aborted)
      throw refuseDetach(obstacles);
    await pause(LOOK_MS, call.signal);
  }
}

export const detachmentHandlers: Handlers<typeof detachmentRoutes> = {
  async detachCluster({ params: { cluster }, query, body }, call) {
    const { ledger, actor, signal } = call;
    const deadline = performance.now() + parseDuration(query.timeout);
    const leftMs = (): number => deadline - performance.now();
    await untilIdle(call, cluster, body?.leaveDeadLetters ?? false, leftMs);
    await ledger.decide(cluster, actor, beginDetach);

    const waitingFor = (): string | undefined =>
      ledger.state(cluster).cluster?.detachment?.marked[0];
    await ledger.changed.until(() => waitingFor() === undefined || undefined, leftMs(), signal);
    const view = clusterView(call, cluster);
    if (!view.detachment) throw new ProblemError('conflict', `"${cluster}" was attached again.`);
    if (waitingFor() === undefined) return view;
    throw new ProblemError(
      'timeout',
      `The detach goes on: ${waitingFor()} is still undoing our changes. ${view.detachment.error ?? 'Ask again to wait for it.'}`,
    );
  },

  async attachCluster({ params: { cluster } }, call) {
    await call.ledger.decide(cluster, call.actor, attach);
    return clusterView(call, cluster);
  },

  async forgetCluster({ params: { cluster } }, { ledger, actor, database }) {
    for (let done = false; !done;) done = await ledger.decide(cluster, actor, forgetSome);
    await forgetIndexes(database, cluster);
    await forgetQueries(database, cluster);
    return {};
  },

  async reportUnmarked({ params, body }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) =>
      noteUnmarked(draft, params.replica, body),
    );
    return {};
  },
};
