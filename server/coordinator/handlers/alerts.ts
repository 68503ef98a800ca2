import type { Alert } from '../../contract/alert.ts';
import { parseDuration } from '../../contract/duration.ts';
import type { EventType } from '../../contract/event.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { historyRoutes } from '../../contract/routes/history.ts';
import { readFailures } from '../../store/alert-delivery.ts';
import type { Call, Context, Handlers } from '../context.ts';
import type { Draft } from '../draft.ts';
import { among, paginate } from '../paging.ts';

async function allAlerts({ ledger }: Context): Promise<Alert[]> {
  await ledger.sync();
  return [...ledger.clusters.values()].flatMap(({ alerts }) => [...alerts.values()]);
}

function requireAlert(alert: Alert | undefined, id: string): Alert {
  if (!alert) throw new ProblemError('not-found', `There is no alert ${id}.`);
  return alert;
}

async function findAlert(context: Context, id: string): Promise<Alert> {
  return requireAlert(
    (await allAlerts(context)).find((alert) => alert.id === id),
    id,
  );
}

/** Open before resolved, critical before the rest while open, and then the newest first. */
function orderOf({ resolvedAt, severity, since, id }: Alert): string {
  const rank = resolvedAt !== null ? 2 : severity === 'critical' ? 0 : 1;
  return `${rank}${9e12 - Date.parse(resolvedAt ?? since)}${id}`;
}

async function changeAlert(
  call: Call,
  id: string,
  type: EventType,
  words: string,
  change: (draft: Draft) => Partial<Alert>,
): Promise<Alert> {
  const { cluster } = await findAlert(call, id);
  return call.ledger.decide(cluster, call.actor, (draft) => {
    const alert = requireAlert(draft.state.alerts.get(id), id);
    if (alert.resolvedAt !== null && type !== 'alert.unmuted')
      throw new ProblemError('conflict', 'This alert has resolved.');
    return draft.put(type, 'alert', { ...alert, ...change(draft) }, `${words}: ${alert.summary}`);
  });
}

function muteFor(draft: Draft, duration: string): Alert['silenced'] {
  return { by: draft.actor, at: draft.at, until: draft.after(parseDuration(duration)) };
}

export const alertHandlers: Handlers<Omit<typeof historyRoutes, 'listEvents'>> = {
  async listAlerts({ query }, call) {
    const search = query.search?.trim().toLowerCase() ?? '';
    const alerts = (await allAlerts(call)).filter(
      (alert) =>
        among(query.cluster, alert.cluster) &&
        among(query.state, alert.resolvedAt === null ? 'open' : 'resolved') &&
        among(query.kind, alert.kind) &&
        among(query.severity, alert.severity) &&
        among(query.replica, alert.replica ?? '') &&
        among(query.space, alert.graph?.space ?? '') &&
        among(query.name, alert.graph?.name ?? '') &&
        [alert.summary, alert.detail].some((words) => words?.toLowerCase().includes(search)),
    );
    return paginate(alerts, query, orderOf, (alert) => alert);
  },

  async listDeliveryFailures(_, { database }) {
    const all = await readFailures(database);
    const items = all.flatMap((failure) => failure ?? []);
    return { items, working: all.length - items.length };
  },

  getAlert: ({ params }, call) => findAlert(call, params.id),

  acknowledgeAlert: ({ params, body }, call) =>
    changeAlert(call, params.id, 'alert.acknowledged', `Acknowledged for ${body.for}`, (draft) => ({
      acknowledged: muteFor(draft, body.for),
    })),

  silenceAlert: ({ params, body }, call) =>
    changeAlert(call, params.id, 'alert.silenced', `Silenced for ${body.for}`, (draft) => ({
      silenced: muteFor(draft, body.for),
    })),

  unmuteAlert: ({ params }, call) =>
    changeAlert(call, params.id, 'alert.unmuted', 'No longer acknowledged or silenced', () => ({
      acknowledged: null,
      silenced: null,
    })),
};
