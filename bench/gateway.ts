// The gateway beside nginx, a worker each. BENCH_PARTS names the parts to run.
import { wanted } from './results.ts';

if (wanted('slow')) await (await import('./gateway/slow.ts')).measureSlow();
if (wanted('hugegraph')) await (await import('./gateway/engines.ts')).measureHugeGraph();
if (wanted('janusgraph')) await (await import('./gateway/engines.ts')).measureJanusGraph();
