import { randomUUID } from 'node:crypto';
import type { Alert } from '../../server/contract/alert.ts';
import type { Cluster } from './cluster.ts';
import { until } from './until.ts';

export async function listAlerts({ api }: Cluster, state?: 'open' | 'resolved') {
  return (await api.listAlerts({ query: state ? { state } : {} })).items;
}

export function untilRaised(cluster: Cluster, kind: Alert['kind']) {
  return until(`${kind} is raised`, async () =>
    (await listAlerts(cluster, 'open')).find((alert) => alert.kind === kind),
  );
}

export function untilResolved({ api }: Cluster, { id, kind }: Alert) {
  return until(`${kind} resolves`, async () => {
    const alert = await api.getAlert({ params: { id } });
    return alert.resolvedAt === null ? undefined : alert;
  });
}

/** A replica that the test plays through the agents' API, to give an alert any words at once. */
export async function playReplica({ api }: Cluster, cluster: string, replica: string) {
  const params = { cluster, replica };
  const watch = { connected: true, position: null, reconnects: 0 };
  const fixed = { url: 'http://127.0.0.1:1', gremlinUrl: null, version: null, capabilities: null };
  await api.declareCluster({ params: { cluster }, body: { engine: 'builtin' } });
  return {
    fail: async (error: string) => {
      await api.undrainReplica({ params }).catch(() => 'It has not joined yet.');
      await api.joinReplica({
        params,
        body: { ...fixed, watch, incarnation: randomUUID(), error },
      });
      return until(`${replica} has its alert`, async () => {
        const query = { cluster, replica, state: 'open' } as const;
        return (await api.listAlerts({ query })).items[0];
      });
    },
    /** Ends its alert. */
    drain: () => api.drainReplica({ params }),
  };
}
