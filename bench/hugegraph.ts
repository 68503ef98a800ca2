// On three stock servers: from the create call until every replica answers a query, and how long a stale one lasts.
import { setTimeout as sleep } from 'node:timers/promises';
import startStockEngines from '../e2e/engines/stock-cluster.ts';
import type { Cluster } from '../e2e/support/cluster.ts';
import { http } from '../e2e/support/http.ts';
import { graphClient } from '../e2e/support/native.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { until } from '../e2e/support/until.ts';
import { withCreateDefaults } from '../server/engines/hugegraph/graph-config.ts';
import { startNginx } from './programs.ts';
import { ms, percentile, report, verdict } from './report.ts';

const BLOCKS = 4;
const ROUNDS = 8;
const WARM_UP = 3;
const RETRY_MS = 10;
const TARGET = 1.15;

const stopEngines = await startStockEngines();
// The launcher reads its folder when it is loaded.
const { servers } = await import('../scripts/engines/hugegraph.mjs');
const { asAdmin, freshGraph, nativeDrop, onEachServer, startStockCluster } =
  await import('../e2e/support/hugegraph.ts');

/** Creates a graph, and gives the number of failed queries until every replica has answered one. */
type Way = (name: string) => Promise<number>;

const create = (url: string, name: string) =>
  graphClient(url, name, asAdmin()).ok('POST', '', withCreateDefaults(name, {}));

/** On a Gremlin port, and on a connection of its own: a refusal is followed by a second answer. */
function query(url: string, name: string) {
  const body = { gremlin: 'g.V().limit(1)', aliases: { g: `__g_DEFAULT-${name}` } };
  return http('POST', url, body, { ...asAdmin(), connection: 'close' });
}

async function untilEachAnswers(name: string) {
  let failures = 0;
  await Promise.all(
    servers.map(async ({ gremlinUrl }) => {
      for (; (await query(gremlinUrl, name)).status !== 200; failures++) await sleep(RETRY_MS);
    }),
  );
  return failures;
}

async function untilAllAnswerBehind(balancer: string, name: string) {
  const answered = new Set();
  let failures = 0;
  while (answered.size < servers.length) {
    const answers = await Promise.all(servers.map(() => query(balancer, name)));
    const good = answers.filter(({ status }) => status === 200);
    for (const { headers } of good) answered.add(headers.get('x-upstream'));
    failures += answers.length - good.length;
    if (answered.size < servers.length) await sleep(RETRY_MS);
  }
  return failures;
}

async function measureCreates(cluster: Cluster) {
  const nginx = await startNginx(
    [servers[0].url],
    servers.map(({ gremlinUrl }) => gremlinUrl),
  );
  const stock: Record<string, Way> = {
    'HugeGraph itself': (name) => create(servers[0].url, name).then(() => untilEachAnswers(name)),
    'nginx, with a client that retries': (name) =>
      create(nginx.urls[0], name).then(() => untilAllAnswerBehind(nginx.urls[1], name)),
  };
  const ours: Record<string, Way> = {
    "Graphwarden's API": (name) =>
      cluster.api
        .createGraph({ params: cluster.graph(name), body: {} })
        .then(() => untilEachAnswers(name)),
    "Graphwarden's gateway": (name) =>
      create(cluster.gateways[0].url, name).then(() => untilEachAnswers(name)),
  };
  const results = new Map(
    Object.keys({ ...stock, ...ours }).map((way) => [
      way,
      { times: [] as number[], failures: [] as number[] },
    ]),
  );

  async function block(
    ways: Record<string, Way>,
    rounds: number,
    counted: boolean,
    drop: (name: string) => Promise<unknown>,
  ) {
    const names: string[] = [];
    for (let round = 0; round < rounds; round++) {
      for (const [way, run] of Object.entries(ways)) {
        const { name } = freshGraph('bench');
        const began = performance.now();
        const failures = await run(name);
        if (counted) results.get(way)!.times.push(performance.now() - began);
        if (counted) results.get(way)!.failures.push(failures);
        names.push(name);
      }
    }
    for (const name of names) await drop(name);
  }

  // While the engine is measured by itself Graphwarden is frozen, so that its checks cost the engine nothing.
  const parts = [...cluster.coordinators, ...cluster.agents, ...cluster.gateways];
  for (let turn = 0; turn <= BLOCKS; turn++) {
    const rounds = turn ? ROUNDS : WARM_UP;
    parts.forEach((part) => part.freeze());
    await block(stock, rounds, turn > 0, (name) => nativeDrop({ ...freshGraph(''), name }));
    parts.forEach((part) => part.thaw());
    const thawed = new Date().toISOString();
    await until('the agents are back', async () => {
      const { items } = await cluster.api.listReplicas({ params: cluster.params });
      return items.every(
        ({ state, vitals }) =>
          state === 'live' &&
          vitals!.connected &&
          Date.parse(vitals!.seenAt) > Date.parse(thawed) + 2000,
      );
    });
    await block(ours, rounds, turn > 0, (name) =>
      cluster.api.dropGraph({ params: cluster.graph(name), query: { timeout: '2m' } }),
    );
  }
  await nginx.stop();

  const base = percentile(results.get('HugeGraph itself')!.times, 0.5);
  report(`From the create call until all three servers answer, ${BLOCKS * ROUNDS} creates each`, [
    [
      'through',
      'failed queries',
      'creates with one',
      'median',
      'p90',
      'ratio',
      `target ${TARGET}, no failure`,
    ],
    ...[...results].map(([way, { times, failures }]) => {
      const ratio = percentile(times, 0.5) / base;
      const failed = failures.reduce((sum, count) => sum + count, 0);
      const judged = way in ours ? verdict(failed ? Infinity : ratio, TARGET) : '';
      return [
        way,
        failed,
        failures.filter(Boolean).length,
        ms(percentile(times, 0.5)),
        ms(percentile(times, 0.9)),
        ratio.toFixed(2),
        judged,
      ];
    }),
  ]);
}

async function measureHealing(cluster: Cluster) {
  const { name } = freshGraph('bench');
  const keys = Array.from({ length: 8 }, (_, place) => `key${place}`);
  const properties = Object.fromEntries(keys.map((key) => [key, 'text' as const]));
  await cluster.api.createGraph({
    params: cluster.graph(name),
    body: { template: 'social', schema: { properties } },
  });
  const graphs = onEachServer(name);
  const times: number[] = [];
  for (const key of keys) {
    await sleep(Math.random() * 5000); // The change falls anywhere in the agents' round.
    const began = performance.now();
    await graphs[1].ok('PUT', '/schema/vertexlabels/person?action=append', {
      name: 'person',
      properties: [key],
      nullable_keys: [key],
    });
    await until('every server has the change', async () => {
      const labels = await Promise.all(
        graphs.map((graph) => graph.ok('GET', '/schema/vertexlabels/person')),
      );
      return labels.every((label) => label.properties.includes(key));
    });
    await cluster.untilGraph(name, 'READY');
    times.push(performance.now() - began);
  }
  await cluster.api.dropGraph({ params: cluster.graph(name), query: { timeout: '2m' } });
  const worst = Math.max(...times);
  report(
    `From a change made directly on a worker until every server has it, ${keys.length} changes`,
    [
      ['median', 'worst', 'target 15 s'],
      [ms(percentile(times, 0.5)), ms(worst), verdict(worst, 15_000)],
    ],
  );
}

try {
  const cluster = await startStockCluster({ database: await startPostgres({ durable: true }) });
  await measureCreates(cluster)
    .then(() => measureHealing(cluster))
    .finally(() => cluster.stop());
} finally {
  await stopEngines();
}
