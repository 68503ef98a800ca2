// The index queue on PostgreSQL and OpenSearch, both with fsync. BENCH_BACKLOGS sets the sizes, and
// BENCH_WRITES the writes behind each percentile.
import { readFileSync } from 'node:fs';
import { measureDrains } from './indexing/drain.ts';
import { measureHungCommits, measureLightLoad } from './indexing/latency.ts';
import { startStage } from './indexing/stage.ts';
import { report, verdict } from './report.ts';

const MEMORY_MB = 300;
const backlogs = (process.env.BENCH_BACKLOGS ?? '100000,1000000').split(',').map(Number);
const writes = Number(process.env.BENCH_WRITES ?? 1000);
if (![...backlogs, writes].every((count) => Number.isInteger(count) && count > 0))
  throw new Error('BENCH_BACKLOGS and BENCH_WRITES must hold whole numbers above zero.');

const stage = await startStage();
try {
  await measureDrains(stage, backlogs);
  const status = readFileSync(`/proc/${stage.indexer.pid}/status`, 'utf8');
  const peak = (Number(/VmHWM:\s+(\d+)/.exec(status)![1]) * 1024) / 1e6;
  report("The indexer's memory over all of those", [
    ['peak resident', `target ${MEMORY_MB} MB`],
    [`${peak.toFixed(0)} MB`, verdict(peak, MEMORY_MB)],
  ]);
  await measureHungCommits(stage, writes);
  await measureLightLoad(stage, writes);
} finally {
  await stage.stop();
}
