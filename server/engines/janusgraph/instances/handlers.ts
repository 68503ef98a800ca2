import { randomUUID } from 'node:crypto';
import { ProblemError } from '../../../contract/api/problem.ts';
import { parseDuration } from '../../../contract/duration.ts';
import { deadInstances } from './contract.ts';
import type { ClosingOutcome } from './contract.ts';
import type { instanceRoutes } from './routes.ts';
import { Bell } from '../../../runtime/bell.ts';
import type { Handlers } from '../../../coordinator/context.ts';
import { paginate } from '../../../coordinator/paging.ts';
import { beginClosing, endClosing } from './rules.ts';

export const instanceHandlers: Handlers<typeof instanceRoutes> = {
  async listDeadInstances({ params, query }, { ledger }) {
    const instances = deadInstances((await ledger.read(params.cluster)).replicaList());
    return paginate(
      instances,
      query,
      ({ graph, id }) => `${graph} ${id}`.slice(0, 250),
      (instance) => instance,
    );
  },

  async closeInstances({ params: { cluster }, query, body }, { ledger, actor, signal }) {
    const id = randomUUID();
    const changed = new Bell();
    let outcome: ClosingOutcome | undefined;
    // The next request may replace this one as soon as it has ended, so its outcome is taken from the event.
    const unfollow = ledger.follow((events) => {
      for (const event of events ?? []) {
        if (event.kind === 'replica' && event.value.closing?.id === id)
          outcome ??= event.value.closing.outcome ?? undefined;
      }
      changed.ring();
    });
    try {
      const replica = await ledger.decide(cluster, actor, (draft) =>
        beginClosing(draft, id, [...new Set(body.instances)]),
      );
      const ended = await changed.until(() => outcome, parseDuration(query.timeout), signal);
      if (!ended) {
        const detail = `${replica} has not said whether it closed them. It is safe to ask again.`;
        throw new ProblemError('timeout', detail);
      }
      if (ended.error !== null)
        throw new ProblemError(ended.refused ? 'engine-refused' : 'replica-failed', ended.error);
      return { closed: ended.closed };
    } finally {
      unfollow();
    }
  },

  async reportClosing({ params, body }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => endClosing(draft, params.replica, body));
    return {};
  },
};
