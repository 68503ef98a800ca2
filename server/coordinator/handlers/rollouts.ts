import { parseDuration } from '../../contract/duration.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { rolloutRoutes } from '../../contract/routes/rollouts.ts';
import { pause } from '../../runtime/pause.ts';
import { decideIfWanted, factsOf } from '../context.ts';
import type { Handlers } from '../context.ts';
import {
  forgetDeparted,
  leaveReplica,
  replicaCalled,
  usersOf,
  vacateReplica,
} from '../rules/rollouts.ts';

import { cancelRestart, grantRestart } from '../rules/restarts.ts';

/** Gateways' heartbeats are not events, and may arrive at another coordinator. */
const POLL_MS = 50;

export const rolloutHandlers: Handlers<typeof rolloutRoutes> = {
  async vacateReplica({ params: { cluster, replica: name }, query }, call) {
    const { ledger, leases, signal } = call;
    const deadline = performance.now() + parseDuration(query.timeout);
    const { id, planned, revision } = await decideIfWanted(call, cluster, (draft) => ({
      ...vacateReplica(draft, replicaCalled(draft.state, name)),
      revision: draft.nextRevision - 1,
    }));
    for (; ; await pause(POLL_MS, signal)) {
      await leases.refresh();
      const state = await ledger.read(cluster);
      if (state.replicas.get(id)?.draining === false)
        throw new ProblemError('conflict', `${id} was put back in service meanwhile.`);
      const users = usersOf(factsOf(call, cluster), id, revision);
      if (!users.length) return { id, returns: planned === 'restart' };
      if (signal.aborted)
        throw new ProblemError('unavailable', `The coordinator is stopping. ${id} stays drained.`);
      if (performance.now() >= deadline) {
        const detail = `After ${query.timeout}, ${id} is drained but still in use: ${users.slice(0, 5).join('; ')}.`;
        throw new ProblemError('timeout', detail);
      }
    }
  },

  async askRestart({ params: { cluster, replica }, body }, call) {
    return {
      granted: await decideIfWanted(call, cluster, (draft) => grantRestart(draft, replica, body)),
    };
  },

  async cancelRestart({ params: { cluster, replica }, body }, { ledger, actor }) {
    await ledger.decide(cluster, actor, (draft) => cancelRestart(draft, replica, body.incarnation));
    return {};
  },

  async leaveReplica({ params, body }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) =>
      leaveReplica(draft, params.replica, body.incarnation),
    );
    return {};
  },

  async reportLookup({ params, body }, call) {
    await decideIfWanted(call, params.cluster, (draft) => forgetDeparted(draft, body));
    return {};
  },
};
