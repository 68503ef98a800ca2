import { Counter, Gauge, Histogram } from 'prom-client';
import type { Registry } from 'prom-client';

const PREFIX = 'graphwarden_server_';

export interface ServerMetrics {
  seconds: Histogram<'method' | 'route' | 'status'>;
  bound: Gauge;
  loads: Counter;
  clears: Counter;
}

export function createServerMetrics(registry: Registry): ServerMetrics {
  const registers = [registry];
  return {
    seconds: new Histogram({
      name: `${PREFIX}request_seconds`,
      help: 'The time to answer a request, by the pattern of its route.',
      labelNames: ['method', 'route', 'status'],
      buckets: [0.002, 0.01, 0.05, 0.25, 1, 5],
      registers,
    }),
    bound: new Gauge({ name: `${PREFIX}graphs`, help: 'Graphs that are bound.', registers }),
    loads: new Counter({
      name: `${PREFIX}schema_loads_total`,
      help: 'Schemas fetched because the cached one was absent or old.',
      registers,
    }),
    clears: new Counter({
      name: `${PREFIX}schema_cache_clears_total`,
      help: 'Times that the whole schema cache was cleared.',
      registers,
    }),
  };
}
