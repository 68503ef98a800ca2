// The index queue on PostgreSQL and OpenSearch, both with fsync. Its parts are `drain`, `graphile` (the drain,
// with graphile-worker beside it too) and `latency`.
import { measureDrains } from './indexing/drain.ts';
import { measureHungCommits, measureLightLoad } from './indexing/latency.ts';
import { startStage } from './indexing/stage.ts';
import { residentMb } from './processor.ts';
import { report } from './report.ts';
import { record, scaled, wanted } from './results.ts';

const MEMORY_MB = 300;
const BACKLOGS = [100_000, 1_000_000].map(scaled);
const WRITES = scaled(1000);

function reportMemory(pid: number) {
  const peak = residentMb(pid, 'VmHWM');
  const verdict = record({
    id: 'indexing.memory',
    label: "The indexer's peak memory in those drains",
    value: peak,
    target: MEMORY_MB,
    atMost: true,
    unit: 'MB',
  });
  report("The indexer's memory over all of those", [
    ['peak resident', `target ${MEMORY_MB} MB`],
    [`${peak.toFixed(0)} MB`, verdict],
  ]);
}

const stage = await startStage();
try {
  if (wanted('drain') || wanted('graphile')) {
    await measureDrains(stage, BACKLOGS);
    reportMemory(stage.indexer.pid!);
  }
  if (wanted('latency')) {
    await measureHungCommits(stage, WRITES);
    await measureLightLoad(stage, WRITES);
  }
} finally {
  await stage.stop();
}
