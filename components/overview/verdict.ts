import type { ClusterView } from '../../server/contract/views.ts';
import { countOf, formatCount, sumOf } from '../ui/format.ts';

export interface Verdict {
  tone: 'good' | 'warn' | 'bad' | 'neutral';
  title: string;
  detail: string;
}

/** Whether anything is wrong. It reads the counts too, as an alert is raised only after a delay. */
export function verdictOf({
  graphs,
  replicas,
  alerts,
}: Pick<ClusterView, 'graphs' | 'replicas' | 'alerts'>): Verdict {
  const trouble = (
    [
      [replicas.lost, 'replica', 'lost'],
      [replicas.unknown, 'replica', 'with no agent'],
      [graphs.FAILED, 'graph', 'failed'],
      [graphs.DEGRADED, 'graph', 'degraded'],
      [alerts.open, 'alert', 'open'],
    ] as const
  ).flatMap(([count, noun, words]) => (count ? [`${countOf(count, noun)} ${words}`] : []));
  const ready = sumOf(graphs)
    ? `${formatCount(graphs.READY)} of ${countOf(sumOf(graphs), 'graph')} ready`
    : 'No graphs';
  const detail = `${ready} · ${replicas.live} of ${countOf(sumOf(replicas), 'replica')} in service`;

  if (trouble.length)
    return {
      tone: replicas.lost || graphs.FAILED ? 'bad' : 'warn',
      title: trouble.join(', '),
      detail,
    };
  if (!replicas.live) return { tone: 'warn', title: 'No replica is in service', detail };
  return { tone: 'good', title: 'Nothing needs attention', detail };
}
