import { Counter, Histogram } from 'prom-client';
import type { Registry } from 'prom-client';

export interface IndexerMetrics {
  items: Counter<'backend' | 'result'>;
  batchSeconds: Histogram<'backend'>;
  lostClaims: Counter;
}

export function createIndexerMetrics(registry: Registry): IndexerMetrics {
  const registers = [registry];
  return {
    items: new Counter({
      name: 'graphwarden_indexer_items_total',
      help: "Items written, by the index's answer: done, retry, conflict, dead or missing.",
      labelNames: ['backend', 'result'],
      registers,
    }),
    batchSeconds: new Histogram({
      name: 'graphwarden_indexer_batch_seconds',
      help: 'The time from the claim of a batch to its acknowledgement.',
      labelNames: ['backend'],
      buckets: [0.005, 0.02, 0.1, 0.5, 2, 10, 60],
      registers,
    }),
    lostClaims: new Counter({
      name: 'graphwarden_indexer_lost_claims_total',
      help: 'Batches whose lease ran out before they were settled.',
      registers,
    }),
  };
}
