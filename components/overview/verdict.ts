import type { ClusterView } from '../../server/contract/state/views.ts';
import { countOf, formatCount, sumOf } from '../ui/format.ts';

export interface Trouble {
  words: string;
  /** The page that lists it. */
  path: string;
  filters?: Record<string, string>;
}

export interface Verdict {
  tone: 'good' | 'warn' | 'bad' | 'neutral';
  title: string;
  detail: string;
  troubles: Trouble[];
}

/** Whether anything is wrong. It reads the counts too, as an alert is raised only after a delay. */
export function verdictOf({ graphs, replicas, missed, alerts, detachment }: ClusterView): Verdict {
  if (detachment)
    return { tone: 'neutral', title: 'Not managed', detail: 'Detached', troubles: [] };
  const troubles: Trouble[] = (
    [
      [missed, 'replica', 'lost', '/failures/', undefined],
      [replicas.unknown, 'replica', 'with no agent', '/failures/', undefined],
      [graphs.FAILED, 'graph', 'failed', '/graphs/', { state: 'FAILED' }],
      [graphs.DEGRADED, 'graph', 'degraded', '/graphs/', { state: 'DEGRADED' }],
      [alerts.open, 'alert', 'open', '/alerts/', undefined],
    ] as const
  ).flatMap(([count, noun, state, path, filters]) =>
    count ? [{ words: `${countOf(count, noun)} ${state}`, path, filters }] : [],
  );
  if (!troubles.length && !replicas.live)
    troubles.push({ words: 'No replica is in service', path: '/replicas/' });
  const ready = sumOf(graphs)
    ? `${formatCount(graphs.READY)} of ${countOf(sumOf(graphs), 'graph')} ready`
    : 'No graphs';
  return {
    tone: missed || graphs.FAILED ? 'bad' : troubles.length ? 'warn' : 'good',
    title: troubles.map(({ words }) => words).join(', ') || 'Nothing needs attention',
    detail: `${ready} · ${replicas.live} of ${countOf(sumOf(replicas), 'replica')} in service`,
    troubles,
  };
}
