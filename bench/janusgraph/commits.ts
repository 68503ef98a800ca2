import { setTimeout as sleep } from 'node:timers/promises';
import type { FollowedGraph } from '../../e2e/support/followed-cluster.ts';
import { openSearch } from '../../e2e/support/janusgraph.ts';
import { ms, percentile, report } from '../report.ts';
import { record, SCALE } from '../results.ts';
import { inTurns } from '../turns.ts';
import { commit, load } from './stage.ts';
import type { Stage } from './stage.ts';

const CLIENTS = 16;
/** In shorter rounds the servers are still compiling, and each round is much faster than the last. */
const ROUND_MS = 9000 * SCALE;

/** Each client commits one vertex to a request. */
export async function measureCommits(stage: Stage) {
  const [unlogged, logged, deferred] = await Promise.all([
    stage.unlogged(),
    stage.logged(),
    stage.deferred(),
  ]);
  async function run(graph: FollowedGraph) {
    const spent = stage.meterProcessors();
    const rate = await load(CLIENTS, ROUND_MS, (client) => commit(client % 2, graph));
    console.error(`  ${graph.name}, µs for each commit: ${spent((rate * ROUND_MS) / 1000)}`);
    return rate;
  }
  const [off, on, ours] = await inTurns(
    [
      () => stage.asStock(unlogged, () => run(unlogged)),
      () => stage.asStock(logged, () => run(logged)),
      () => run(deferred).finally(() => stage.untilDrained(deferred)),
    ],
    { warmUp: 3 },
  );
  const verdict = record({
    id: 'janusgraph.commits',
    label: 'Deferred commits a second, against stock with its log on',
    value: ours / on,
    target: 1,
    atMost: false,
  });
  report(`Commits a second, from ${CLIENTS} clients on two servers`, [
    ['stock, log off', off.toFixed(0), '', ''],
    ['stock, log on', on.toFixed(0), `${(on / off).toFixed(2)} of log off`, ''],
    ['deferred', ours.toFixed(0), `${(ours / on).toFixed(2)} of log on`, `target 1: ${verdict}`],
  ]);
}

/** Half of each server's script threads. With all of them taken, the indexer's reads would only queue. */
const LOOPS = 8;
const COMMITS_A_REQUEST = 25;
const FLOOD_MS = 18_000 * SCALE;
/** A drain that keeps up has no item older than this. One that does not falls ever further behind. */
const KEEPING_UP_MS = FLOOD_MS / 5;

/** The servers commit in loops of their own, with no round trip between commits. */
export async function measureDrain(stage: Stage) {
  const [logged, deferred] = await Promise.all([stage.logged(), stage.deferred()]);
  let commits = 0;
  const flood = async (graph: FollowedGraph, forMs: number) =>
    COMMITS_A_REQUEST *
    (await load(LOOPS, forMs, async (loop) => {
      await commit(loop % 2, graph, COMMITS_A_REQUEST);
      commits += COMMITS_A_REQUEST;
    }));
  const stock = () => stage.asStock(logged, () => flood(logged, FLOOD_MS / 6));
  const documents = async () => {
    await stage.untilDrained(deferred);
    await openSearch('POST', `/${deferred.stored.people}/_refresh`);
    return (await openSearch('GET', `/${deferred.stored.people}/_count`)).body.count;
  };
  await flood(deferred, FLOOD_MS / 6);
  const before = await documents();
  const stockBefore = await stock();

  commits = 0;
  const samples: { backlog: number; oldestMs: number }[] = [];
  const [rate] = await Promise.all([
    flood(deferred, FLOOD_MS),
    load(1, FLOOD_MS, async () => samples.push(await sleep(500).then(() => deferred.index()))),
  ]);
  const ended = performance.now();
  while ((await deferred.index()).backlog) await sleep(50);
  const emptyMs = performance.now() - ended;
  const written = (await documents()) - before;
  if (written !== commits) throw new Error(`${commits} commits made ${written} documents.`);
  const stockRate = (stockBefore + (await stock())) / 2;

  const third = Math.ceil(samples.length / 3);
  const ages = [0, 1, 2].map((part) =>
    percentile(
      samples
        .slice(Math.min(part * third, samples.length - 1))
        .slice(0, third)
        .map(({ oldestMs }) => oldestMs),
      1,
    ),
  );
  report(`The drain, while the servers commit as fast as they can for ${FLOOD_MS / 1000} s`, [
    ['commits a second, stock with the log on', stockRate.toFixed(0)],
    ['commits a second, deferred', rate.toFixed(0)],
    ['the largest backlog', Math.max(...samples.map(({ backlog }) => backlog))],
    ['the oldest item, in each third of the run', ages.map(ms).join(', ')],
    ['from the last commit to an empty queue', ms(emptyMs)],
    [
      `keeping up: each of those ages under ${KEEPING_UP_MS / 1000} s`,
      record({
        id: 'janusgraph.drain',
        label: "The backlog's oldest item, while the servers commit flat out",
        value: Math.max(...ages) / 1000,
        target: KEEPING_UP_MS / 1000,
        atMost: true,
        unit: 's',
      }),
    ],
  ]);
}
