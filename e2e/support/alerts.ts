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
