import type { IndexView } from '../../server/contract/indexes/status.ts';
import type { AnyBackend } from '../../server/contract/schema/spec.ts';
import { formatCount, formatLatency, formatSpan } from '../ui/format.ts';

export const BACKEND_WORDS: Record<AnyBackend, string> = {
  postgres: 'PostgreSQL',
  opensearch: 'OpenSearch',
  engine: 'The engine’s own',
};

export const MODE_WORDS = {
  direct: 'A write waits until it is searchable',
  deferred: 'A write returns at its commit',
};

/** An unprotected index may be owed work that nothing has queued. */
export function backlogWords(backlog: number, unprotected: boolean): string {
  if (!unprotected) return formatCount(backlog);
  return backlog ? `≥ ${formatCount(backlog)}` : 'Unknown';
}

/** Queues are often less than a second behind, which must not read as not at all. */
export function spanWords(ms: number): string {
  return ms < 1000 ? formatLatency(Math.ceil(ms)) : formatSpan(ms);
}

export function lagWords(lagMs: number | null): string {
  if (lagMs === null) return 'Not followed';
  return lagMs ? spanWords(lagMs) : 'Caught up';
}

export function drainWords({ backlog, drainMs }: Pick<IndexView, 'backlog' | 'drainMs'>): string {
  if (!backlog) return 'Drained';
  return drainMs === null ? 'Not draining' : formatSpan(Math.max(drainMs, 1000));
}

/** Totals are estimates, and may be passed. */
export function progressWords(done: number, total: number | null): string {
  return formatCount(done) + (total ? ` of about ${formatCount(Math.max(done, total))}` : '');
}
