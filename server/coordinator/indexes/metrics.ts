import { Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import { driftOf, indexState } from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { graphPath } from '../../contract/names.ts';
import type { IndexMonitor } from './monitor.ts';

const PREFIX = 'graphwarden_coordinator_';

/** The indexes of a cluster that get series of their own. The rest share one, with empty labels. */
export const LABELLED = 100;

interface Figure {
  help: string;
  /** Null when it is not known, which leaves the series out. */
  of: (index: IndexView) => number | null;
  merge?: (a: number, b: number) => number;
}

const FIGURES: Record<string, Figure> = {
  backlog: {
    help: 'Elements whose documents have yet to be written.',
    of: (i) => (i.unprotected && !i.backlog ? null : i.backlog),
  },
  unprotected: {
    help: '1 while a write that the engine loses would not be repaired.',
    of: (i) => (i.backend === 'engine' ? Number(i.unprotected !== null) : null),
  },
  log_lag_seconds: {
    help: "How far the follower is behind the engine's log.",
    of: (i) => (i.lagMs === null ? null : i.lagMs / 1000),
    merge: Math.max,
  },
  oldest_seconds: {
    help: 'How long the oldest of them has waited.',
    of: (i) => i.oldestMs / 1000,
    merge: Math.max,
  },
  in_per_second: { help: 'Elements queued per second.', of: (i) => i.inRate },
  out_per_second: { help: 'Elements that left the backlog per second.', of: (i) => i.outRate },
  drain_seconds: {
    help: 'The time left to drain; +Inf while the backlog is not falling.',
    of: (i) => (i.drainMs ?? Infinity) / 1000,
    merge: Math.max,
  },
  dead_letters: { help: 'Elements that the index refused.', of: (i) => i.deadLetters },
  drift: { help: 'Differences that the latest verify found and did not queue.', of: driftOf },
  last_error_timestamp_seconds: {
    help: 'When the index last failed, or 0.',
    of: (i) => (i.lastError ? Date.parse(i.lastError.at) / 1000 : 0),
    merge: Math.max,
  },
  indexers: {
    help: 'Live indexers that have its backend.',
    of: (i) => i.indexers,
    merge: Math.min,
  },
};

interface Series {
  labels: Record<'cluster' | 'graph' | 'index', string>;
  indexes: IndexView[];
}

function byCluster(indexes: Iterable<IndexView>): [string, IndexView[]][] {
  const clusters = new Map<string, IndexView[]>();
  for (const index of indexes) {
    if (!clusters.get(index.cluster)?.push(index)) clusters.set(index.cluster, [index]);
  }
  return [...clusters];
}

/** The worst indexes get the labels, and among equals the oldest, so that series seldom come and go. */
export function seriesOf(all: Iterable<IndexView>): Series[] {
  const calm = indexState.options.indexOf('indexing');
  const rank = ({ state }: IndexView): number => Math.min(indexState.options.indexOf(state), calm);
  return byCluster(all).flatMap(([cluster, indexes]) => {
    const key = (index: IndexView): string => rank(index) + index.createdAt + index.uid;
    const rest = indexes
      .map((index) => ({ index, key: key(index) }))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ index }) => index);
    const own = rest.splice(0, LABELLED).map((index) => ({
      labels: { cluster, graph: graphPath(index.graph), index: index.name },
      indexes: [index],
    }));
    const shared = { labels: { cluster, graph: '', index: '' }, indexes: rest };
    return rest.length ? [...own, shared] : own;
  });
}

export function exposeIndexes(registry: Registry, monitor: IndexMonitor): void {
  // One scrape collects every figure before anything else runs, so they share one ranking.
  let ranked: Series[] | undefined;
  const series = (): Series[] => {
    if (!ranked) queueMicrotask(() => (ranked = undefined));
    return (ranked ??= seriesOf(monitor.indexes()));
  };
  for (const [name, { help, of, merge = (a: number, b: number) => a + b }] of Object.entries(
    FIGURES,
  )) {
    new Gauge({
      name: `${PREFIX}index_${name}`,
      help,
      labelNames: ['cluster', 'graph', 'index'],
      registers: [registry],
      collect(): void {
        this.reset();
        for (const { labels, indexes } of series()) {
          const known = indexes.flatMap((index) => of(index) ?? []);
          if (known.length)
            this.set(
              labels,
              known.reduce((a, b) => merge(a, b)),
            );
        }
      },
    });
  }
  new Gauge({
    name: `${PREFIX}indexes_unprotected`,
    help: 'Unprotected indexes, by the reason and the setting to change.',
    labelNames: ['cluster', 'reason', 'setting'],
    registers: [registry],
    collect(): void {
      this.reset();
      for (const { cluster, unprotected } of monitor.indexes()) {
        if (unprotected)
          this.inc({ cluster, reason: unprotected.reason, setting: unprotected.setting ?? '' });
      }
    },
  });
  new Gauge({
    name: `${PREFIX}indexes`,
    help: 'Search indexes, by state.',
    labelNames: ['cluster', 'state'],
    registers: [registry],
    collect(): void {
      this.reset();
      for (const [cluster, indexes] of byCluster(monitor.indexes())) {
        for (const state of indexState.options)
          this.set({ cluster, state }, indexes.filter((index) => index.state === state).length);
      }
    },
  });
}
