// Twenty minutes of steady load on real processes: does any part's memory, or any table, keep growing?
import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster } from '../e2e/support/cluster.ts';
import { scrape } from '../e2e/support/metrics.ts';
import type { Part } from '../e2e/support/part.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { startProxy } from '../e2e/support/proxy.ts';
import { startReceiver } from '../e2e/support/receivers.ts';
import { holdingsOf, INSPECTABLE } from './inspector.ts';
import { report } from './report.ts';
import { record, scaled } from './results.ts';
import { ALLOWED, growthOf } from './soak/flatness.ts';
import type { Measure } from './soak/flatness.ts';
import { startLoad } from './soak/load.ts';

const SAMPLE_MS = 30_000;
const SAMPLES = Math.max(4, scaled(40));
/** A load that mostly fails would leave everything flat. */
const FAILURES_ALLOWED = 0.01;

/** Short enough for every table to be full within the first quarter. */
const RETENTION = [
  ['--keep-events', 1000],
  ...['sample', 'alert', 'audit', 'drop'].map((kind) => [`--${kind}-retention`, '1m']),
].flat();

const TABLES = `
  SELECT relname AS name, pg_total_relation_size(relid)::float8 AS bytes,
    (xpath('//count/text()', query_to_xml(format('SELECT count(*) FROM %I', relname), false, false, '')))[1]::text::int AS rows
  FROM pg_stat_user_tables ORDER BY relname`;

const series = new Map<Measure, Map<string, number[]>>(
  Object.keys(ALLOWED).map((measure) => [measure as Measure, new Map()]),
);

function note(name: string, values: Partial<Record<Measure, number>>) {
  for (const [measure, value] of Object.entries(values)) {
    const ofMeasure = series.get(measure as Measure)!;
    ofMeasure.set(name, [...(ofMeasure.get(name) ?? []), value]);
  }
}

function judge(measure: Measure, minutes: number) {
  const { what, growth } = ALLOWED[measure];
  const show = (value: number) =>
    measure === 'rows' || measure === 'descriptors' ? value : `${(value / 1e6).toFixed(2)} MB`;
  const all = [...series.get(measure)!].map(([name, samples]) => ({
    name,
    samples,
    ...growthOf(measure, samples),
  }));
  report(`The ${what}, by the medians of quarters; the target is a ratio of ${growth}`, [
    ['', 'second', 'last', 'ratio', ''],
    ...all.map(({ name, second, last, ratio, flat, samples }) => [
      name,
      show(second),
      show(last),
      ratio.toFixed(3),
      flat ? 'met' : `MISSED: ${samples.map(show).join(', ')}`,
    ]),
  ]);
  record({
    id: `soak.${measure}`,
    label: `Worst growth of ${what} in ${minutes} minutes of load`,
    value: Math.max(...all.map(({ ratio }) => ratio)),
    target: growth,
    atMost: true,
  });
}

const postgres = await startPostgres({ durable: true });
// Vacuum is hurried as the retention is.
await postgres.query(`ALTER SYSTEM SET autovacuum_naptime = '10s'`);
await postgres.query('SELECT pg_reload_conf()');
const receiver = await startReceiver();
const cluster = await startCluster({
  database: postgres,
  coordinators: 2,
  servers: 0,
  coordinatorFlags: RETENTION,
  coordinatorEnv: { ...INSPECTABLE, GRAPHWARDEN_WEBHOOK_URL: receiver.url },
});
const links = await Promise.all(cluster.coordinators.map(({ url }) => startProxy(url)));
let load: Awaited<ReturnType<typeof startLoad>> | undefined;
try {
  const env = INSPECTABLE;
  const via = links.map(({ url }) => url);
  await Promise.all([
    cluster.addServer({ env }),
    cluster.addServer({ env, via: cluster.coordinators.map(({ url }) => url).reverse() }),
    cluster.addServer({ env, via }),
    cluster.addIndexer({ env, flags: ['--recheck', '30s'] }),
  ]);
  await cluster.addGateway({ env, via });
  const { coordinators, gateways, indexers, servers } = cluster;
  const parts = [coordinators, gateways, indexers, servers].flatMap((ofKind) =>
    ofKind.map((part, place): [string, Part] => [`${part.args[0]} ${place + 1}`, part]),
  );

  load = await startLoad(cluster, links);
  const began = performance.now();
  for (let taken = 1; taken <= SAMPLES; taken++) {
    await sleep(Math.max(0, began + taken * SAMPLE_MS - performance.now()));
    for (const [name, part] of parts) {
      await scrape(part);
      note(name, await holdingsOf(part));
    }
    for (const { name, ...sizes } of await postgres.query(TABLES)) note(name, sizes);
    const live = [...series.get('live')!.values()].map((all) => (all.at(-1)! / 1e6).toFixed(2));
    console.log(`  sample ${taken} of ${SAMPLES}; live MB: ${live.join(' ')}`);
  }
  await load.stop();

  const tally = Object.entries(load.tally);
  report(`The load; the webhook got ${receiver.calls.length} calls`, [
    ['', 'done', 'failed'],
    ...tally.map(([what, { done, failed }]) => [what, done, failed]),
  ]);
  const broken = tally.find(([, { done, failed }]) => failed > done * FAILURES_ALLOWED);
  if (broken) throw new Error(`Too many ${broken[0]} failed for the soak to say anything.`);
  for (const measure of series.keys()) judge(measure, (SAMPLES * SAMPLE_MS) / 60_000);
} finally {
  await load?.stop();
  await cluster.stop();
  await Promise.all(links.map((link) => link.stop()));
  receiver.stop();
}
