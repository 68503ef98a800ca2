import Fastify from 'fastify';
import { Registry } from 'prom-client';
import { exposeAgents } from '../../server/agent/metrics.ts';
import { exposeIndexes, LABELLED } from '../../server/coordinator/indexes/metrics.ts';
import { exposeCoordinator, measureRequests } from '../../server/coordinator/metrics.ts';
import * as gateway from '../../server/gateway/metrics/metrics.ts';
import { createServerMetrics } from '../../server/graph-server/metrics.ts';
import { createIndexerMetrics } from '../../server/indexer/metrics.ts';
import { createShieldMetrics } from '../../server/shield/metrics.ts';
import { code, codes, page, table } from './markdown.ts';

/** Stands for what a metric reads, which it does only when it is scraped. */
const unread = {} as never;

const PARTS: [title: string, note: string, register: (registry: Registry) => unknown][] = [
  [
    'Coordinator',
    `Each reports the whole state, so combine several with \`max\`. In each cluster ${LABELLED} indexes have series of their own, those in trouble first, and the rest share one with empty labels.`,
    (registry) => {
      exposeCoordinator(registry, unread, unread, []);
      measureRequests(Fastify(), registry);
      exposeIndexes(registry, unread);
    },
  ],
  [
    'Gateway',
    "They are on `--metrics-port`. With several workers, each worker's have the label `worker`.",
    (registry) => {
      gateway.registerFrontMetrics(registry, unread, unread, unread);
      gateway.registerTableMetrics(registry, unread, unread);
      gateway.registerPoolMetrics(registry, unread);
    },
  ],
  [
    'Agent',
    'A built-in server has these too. With a `dns+` name each also has the label `replica`.',
    (registry) => exposeAgents(registry, unread),
  ],
  ['Indexer', '', createIndexerMetrics],
  ['Shield', 'They are on `--metrics-port`.', (registry) => createShieldMetrics(registry, unread)],
  ['Built-in server', '', createServerMetrics],
];

export function metricsReference(): string {
  return page(
    'Metrics',
    "Every part serves `/metrics` from memory, with Node's usual `process_*` and `nodejs_*` metrics too.",
    ...PARTS.flatMap(([title, note, register]) => {
      const registry = new Registry();
      register(registry);
      const rows = registry.getMetricsAsArray().map((metric) => {
        const { labelNames = [] } = metric as { labelNames?: string[] };
        return [code(metric.name), String(metric.type), codes(labelNames), metric.help];
      });
      return [`## ${title}`, note, table(['Metric', 'Type', 'Labels', 'Meaning'], rows)];
    }),
  );
}
