import { Counter, Histogram } from 'prom-client';
import type { Registry } from 'prom-client';
import { readings } from '../runtime/readings.ts';
import type { Queue } from './queue.ts';

const PREFIX = 'graphwarden_shield_';

export interface ShieldMetrics {
  items: Counter<'result'>;
  seconds: Histogram<'kind' | 'status'>;
}

export function createShieldMetrics(registry: Registry, queue: Queue): ShieldMetrics {
  const registers = [registry];
  const { gauge } = readings(registry, PREFIX);
  gauge('database_up', '1 while it can queue.', () => queue.reachable);
  const items = new Counter({
    name: `${PREFIX}items_total`,
    help: 'The items of _bulk requests: queued, passed on or refused.',
    labelNames: ['result'],
    registers,
  });
  for (const result of ['queued', 'passed', 'refused']) items.inc({ result }, 0);
  const seconds = new Histogram({
    name: `${PREFIX}request_seconds`,
    help: 'From a request to the end of its answer.',
    labelNames: ['kind', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10],
    registers,
  });
  return { items, seconds };
}
