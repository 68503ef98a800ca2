// The control plane at 10 and at 10,000 graphs, on 50 replicas.
import { setTimeout as sleep } from 'node:timers/promises';
import { scrape } from '../e2e/support/metrics.ts';
import { processorMs, residentMb } from './processor.ts';
import { ms, percentile, report } from './report.ts';
import { record, scaled } from './results.ts';
import { REPLICAS, startStage } from './scale/stage.ts';
import type { Stage } from './scale/stage.ts';
import { inTurns } from './turns.ts';

const MANY = scaled(10_000);
const CREATES = scaled(200);
const IDLE_MS = scaled(12_000);

let made = 0;
/** Each graph is dropped again, so that the cluster keeps its size. */
async function createP99({ cluster, longestPause }: Stage) {
  await longestPause();
  const times: number[] = [];
  while (times.length < CREATES) {
    const params = cluster.graph(`new${made++}`);
    const began = performance.now();
    const { status } = await cluster.api.createGraph({ params, body: { template: 'social' } });
    times.push(performance.now() - began);
    if (status.ready !== REPLICAS.length) throw new Error(`A create met ${status.ready} replicas.`);
    await cluster.api.dropGraph({ params });
  }
  const pause = ms(await longestPause());
  console.error(`  median ${ms(percentile(times, 0.5))}, and the agents' longest pause ${pause}`);
  return percentile(times, 0.99);
}

/** With a gateway too, which has had its snapshot. */
async function idlePercent({ cluster, coordinator }: Stage) {
  await cluster.addGateway();
  await scrape(coordinator);
  async function watch() {
    const [began, used] = [performance.now(), processorMs(coordinator.pid)];
    await sleep(IDLE_MS);
    return (100 * (processorMs(coordinator.pid) - used)) / (performance.now() - began);
  }
  const [percent] = await inTurns([watch], { warmUp: 1 });
  const { replicas } = await cluster.api.getCluster({ params: cluster.params });
  if (replicas.live !== REPLICAS.length) throw new Error(`${replicas.live} replicas are live.`);
  return percent;
}

const rows = [['', 'figure', 'target', '']];
function judge(id: string, label: string, value: number, target: number, unit?: string) {
  const verdict = record({ id: `scale.${id}`, label, value, target, atMost: true, unit });
  rows.push([label, `${value.toFixed(2)} ${unit ?? ''}`, String(target), verdict]);
}

const many = await startStage(MANY);
try {
  const few = await startStage(10);
  const [small, large] = await inTurns(
    [few, many].map((stage) => () => createP99(stage)),
    { warmUp: 1 },
  ).finally(() => few.stop());
  rows.push(["A create's p99 at 10 graphs, and at 10,000", `${ms(small)}, ${ms(large)}`, '', '']);
  judge('create10000', "A create's p99 at 10,000 graphs, against 10", large / small, 1.2);
  const percent = await idlePercent(many);
  judge('idle10000', "An idle coordinator's share of a core at 10,000 graphs", percent, 2, '%');
  const mb = residentMb(many.coordinator.pid, 'VmRSS');
  judge('memory', "An idle coordinator's memory at 10,000 graphs", mb, 400, 'MB');
  rows.push(['A restarted replica binds them all', ms(await many.restart(REPLICAS[0])), '', '']);
} finally {
  await many.stop();
}
report(`The control plane on ${REPLICAS.length} replicas`, rows);
