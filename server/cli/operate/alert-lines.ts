import type { Alert } from '../../contract/alert.ts';
import { graphPath } from '../../contract/names.ts';
import { span, table, toMinute } from '../terminal.ts';

const MUTES = ['acknowledged', 'silenced'] as const;

export const shortId = ({ id }: Alert): string => id.slice(0, 8);

function stateOf(alert: Alert): string {
  if (alert.resolvedAt) return 'resolved';
  return MUTES.filter((mute) => alert[mute]).join(',') || 'open';
}

export function alertTable(alerts: Alert[], now: number): string[] {
  const head = ['ID', 'CLUSTER', 'SEVERITY', 'KIND', 'STATE', 'AGE', 'SUMMARY'];
  const rows = alerts.map((alert) => [
    shortId(alert),
    alert.cluster,
    alert.severity,
    alert.kind,
    stateOf(alert),
    span(now - Date.parse(alert.since)),
    alert.summary,
  ]);
  return table([head, ...rows]);
}

export function alertDetails(alert: Alert): string[] {
  const { graph, resolvedAt, recurrences } = alert;
  const muted = (mute: Alert['silenced']): string | null =>
    mute && !resolvedAt ? `by ${mute.by}, until ${toMinute(mute.until)}` : null;
  const facts = {
    Alert: `${alert.id} (${alert.kind}, ${alert.severity})`,
    Summary: alert.summary,
    Message: alert.detail,
    Cluster: alert.cluster,
    Graph: graph && graphPath(graph),
    Replica: alert.replica,
    Gateway: alert.gateway,
    Began: toMinute(alert.since),
    Recurrences: recurrences > 0 && String(recurrences),
    Resolved: resolvedAt && toMinute(resolvedAt),
    Acknowledged: muted(alert.acknowledged),
    Silenced: muted(alert.silenced),
    'To do': !resolvedAt && alert.advice,
  };
  return table(
    Object.entries(facts).flatMap(([name, words]) => (words ? [[`${name}:`, words]] : [])),
  );
}
