import { setTimeout as sleep } from 'node:timers/promises';
import type { FollowedGraph } from '../../e2e/support/followed-cluster.ts';
import { openSearch } from '../../e2e/support/janusgraph.ts';
import { ms, percentile, report } from '../report.ts';
import { record, SCALE } from '../results.ts';
import { commit, load } from './stage.ts';
import type { Stage } from './stage.ts';

const CLIENTS = 16;
const ROUNDS = 4;
/** In shorter rounds the servers are still compiling, and each round is much faster than the last. */
const ROUND_MS = 9000 * SCALE;

/** Each client commits one vertex to a request. The sides take turns, in an order that reverses each round. */
export async function measureCommits(stage: Stage) {
  const [unlogged, logged, deferred] = await Promise.all([
    stage.unlogged(),
    stage.logged(),
    stage.deferred(),
  ]);
  const run = (graph: FollowedGraph) =>
    load(CLIENTS, ROUND_MS, (client) => commit(client % 2, graph));
  const sides = Object.entries({
    'stock, log off': () => stage.asStock(unlogged, () => run(unlogged)),
    'stock, log on': () => stage.asStock(logged, () => run(logged)),
    'deferred, while it drains': () => run(deferred).finally(() => stage.untilDrained(deferred)),
  }).map(([name, measure]) => ({ name, measure, rates: [] as number[] }));
  for (const { measure } of sides) await measure();
  for (let round = 0; round < ROUNDS; round++)
    for (const { measure, rates } of round % 2 ? sides.toReversed() : sides)
      rates.push(await measure());

  const means = sides.map(({ rates }) => rates.reduce((a, b) => a + b) / ROUNDS);
  const [off, on, ours] = means;
  report(`Commits a second, from ${CLIENTS} clients on two servers`, [
    ['', 'mean', 'each round'],
    ...sides.map(({ name, rates }, side) => [
      name,
      means[side].toFixed(0),
      rates.map(Math.round).join(' '),
    ]),
  ]);
  const verdict = record({
    id: 'janusgraph.commits',
    label: 'Deferred commits a second, against stock with its log on',
    value: ours / on,
    target: 1,
    atMost: false,
  });
  report('As ratios', [
    ['log on / log off', (on / off).toFixed(2), ''],
    ['deferred / log on', (ours / on).toFixed(2), `target at least 1: ${verdict}`],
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
