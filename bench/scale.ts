// The control plane at 10, 1,000 and 10,000 graphs on 20 replicas. BENCH_PARTS names some of those sizes.
import { setTimeout as sleep } from 'node:timers/promises';
import { scrape } from '../e2e/support/metrics.ts';
import { processorMs, residentMb } from './processor.ts';
import { ms, percentile, report } from './report.ts';
import { record, scaled, wanted } from './results.ts';
import { REPLICAS, startStage } from './scale/stage.ts';
import type { Stage } from './scale/stage.ts';

const SIZES = [10, 1000, 10_000].filter((size) => wanted(String(size)));
const WARM_UP = scaled(100);
const CREATES = scaled(400);
const RESTARTS = 3;
const IDLE_MS = scaled(60_000);

const count = (value: number) => value.toLocaleString('en');

/** Each graph is dropped again, so that the cluster keeps its size. */
async function timeCreates({ cluster }: Stage) {
  const times: number[] = [];
  while (times.length < WARM_UP + CREATES) {
    const params = cluster.graph(`new${times.length}`);
    const began = performance.now();
    const { status } = await cluster.api.createGraph({ params, body: { template: 'social' } });
    times.push(performance.now() - began);
    if (status.ready !== REPLICAS.length) throw new Error(`A create met ${status.ready} replicas.`);
    await cluster.api.dropGraph({ params });
  }
  return times.slice(WARM_UP);
}

/** With a gateway too, which has had its snapshot, and one scrape of the metrics. */
async function watchIdle({ cluster, coordinator }: Stage) {
  await cluster.addGateway();
  await scrape(coordinator);
  await sleep(IDLE_MS / 6);
  const [began, used] = [performance.now(), processorMs(coordinator.pid)];
  await Promise.all([scrape(coordinator), sleep(IDLE_MS)]);
  const percent = (100 * (processorMs(coordinator.pid) - used)) / (performance.now() - began);
  const { replicas } = await cluster.api.getCluster({ params: cluster.params });
  if (replicas.live !== REPLICAS.length) throw new Error(`${replicas.live} replicas are live.`);
  return { percent, idleMb: residentMb(coordinator.pid, 'VmRSS') };
}

async function measure(graphs: number) {
  const began = performance.now();
  const say = (what: string) =>
    console.log(
      `  ${count(graphs)} graphs ${what} after ${((performance.now() - began) / 1000).toFixed(0)} s`,
    );
  const stage = await startStage(graphs);
  say('are ready');
  try {
    const { coordinator } = stage;
    const fillMb = residentMb(coordinator.pid, 'VmHWM');
    // Filling has warmed the coordinator up, and the more so the larger the size.
    const startMs = await stage.restartCoordinator();
    const creates = await timeCreates(stage);
    say('have had their creates');
    const binds: number[] = [];
    for (const id of REPLICAS.slice(0, RESTARTS)) binds.push(await stage.restartReplica(id));
    const idle = await watchIdle(stage);
    return {
      graphs,
      median: percentile(creates, 0.5),
      p99: percentile(creates, 0.99),
      bindMs: percentile(binds, 0.5),
      startMs,
      ...idle,
      peakMb: Math.max(fillMb, residentMb(coordinator.pid, 'VmHWM')),
    };
  } finally {
    await stage.stop();
  }
}

const runs: Awaited<ReturnType<typeof measure>>[] = [];
for (const size of SIZES) runs.push(await measure(size));

report(`The control plane on ${REPLICAS.length} replicas, with ${CREATES} creates at each size`, [
  ['graphs', 'create', 'its p99', 'binding all', 'a graph', 'start', 'idle', 'resident', 'peak'],
  ...runs.map((run) => [
    count(run.graphs),
    ...[run.median, run.p99, run.bindMs, run.bindMs / run.graphs, run.startMs].map(ms),
    `${run.percent.toFixed(1)}%`,
    ...[run.idleMb, run.peakMb].map((mb) => `${mb.toFixed(0)} MB`),
  ]),
]);

const rows = [['', 'figure', 'target', '']];
function judge(id: string, label: string, value: number, target: number, unit?: string) {
  const verdict = record({ id: `scale.${id}`, label, value, target, atMost: true, unit });
  rows.push([label, `${value.toFixed(2)} ${unit ?? ''}`, String(target), verdict]);
}
const [few, thousand, most] = [10, 1000, 10_000].map((size) =>
  runs.find(({ graphs }) => graphs === size),
);
for (const run of [thousand, most]) {
  if (!few || !run) continue;
  const label = `A create's p99 at ${count(run.graphs)} graphs, against 10`;
  judge(`create${run.graphs}`, label, run.p99 / few.p99, 1.5);
}
for (const run of [thousand, most]) {
  if (!run) continue;
  const label = `An idle coordinator's share of a core at ${count(run.graphs)} graphs`;
  judge(`idle${run.graphs}`, label, run.percent, 5, '%');
}
if (thousand && most) {
  const label = "A restarted replica's time for each of 10,000 graphs, against 1,000";
  judge('bind', label, most.bindMs / most.graphs / (thousand.bindMs / thousand.graphs), 1.25);
}
if (most) {
  judge('memory', "An idle coordinator's memory at 10,000 graphs", most.idleMb, 400, 'MB');
}
report('Against the targets', rows);
