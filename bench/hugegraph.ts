// On three stock servers: from the create call until every replica answers a query, and how long a stale one lasts.
// Its parts are `create` and `healing`.
import { setTimeout as sleep } from 'node:timers/promises';
import startStockEngines from '../e2e/engines/stock-cluster.ts';
import type { Cluster } from '../e2e/support/cluster.ts';
import { http } from '../e2e/support/http.ts';
import { graphClient } from '../e2e/support/native.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { until } from '../e2e/support/until.ts';
import { withCreateDefaults } from '../server/engines/hugegraph/graphs/graph-config.ts';
import { startNginx } from '../e2e/support/nginx.ts';
import { ms, percentile, report } from './report.ts';
import { record, scaled, wanted } from './results.ts';

const BLOCKS = scaled(5);
const ROUNDS = 8;
const WARM_UP = scaled(8);
const RETRY_MS = 10;
const DEAF_MS = 15_000;
const TARGET = 1.15;

const stopEngines = await startStockEngines();
// The launcher reads its folder when it is loaded.
const { servers } = await import('../scripts/engines/hugegraph.mjs');
const { asAdmin, freshGraph, nativeDrop, onEachServer, startStockCluster } =
  await import('../e2e/support/hugegraph.ts');

interface Way {
  create(name: string): Promise<unknown>;
  /** Gives the number of failed queries until every replica has answered one. */
  use(name: string): Promise<number>;
  /** Names the figures of a way that has a target. */
  id?: string;
}

const create = (url: string, name: string) =>
  graphClient(url, name, asAdmin()).ok('POST', '', withCreateDefaults(name, {}));

/** On a Gremlin port, and on a connection of its own: a refusal is followed by a second answer. */
function query(url: string, name: string) {
  const body = { gremlin: 'g.V().limit(1)', aliases: { g: `__g_DEFAULT-${name}` } };
  return http('POST', url, body, { ...asAdmin(), connection: 'close' });
}

async function again(began: number) {
  if (performance.now() - began > DEAF_MS)
    throw new Error(
      'A server no longer hears of new graphs, as after a restart of PD. Restart it.',
    );
  await sleep(RETRY_MS);
}

async function untilEachAnswers(name: string) {
  const began = performance.now();
  let failures = 0;
  await Promise.all(
    servers.map(async ({ gremlinUrl }) => {
      for (; (await query(gremlinUrl, name)).status !== 200; failures++) await again(began);
    }),
  );
  return failures;
}

async function untilAllAnswerBehind(balancer: string, name: string) {
  const answered = new Set();
  const began = performance.now();
  let failures = 0;
  while (answered.size < servers.length) {
    const answers = await Promise.all(servers.map(() => query(balancer, name)));
    const good = answers.filter(({ status }) => status === 200);
    for (const { headers } of good) answered.add(headers.get('x-upstream'));
    failures += answers.length - good.length;
    if (answered.size < servers.length) await again(began);
  }
  return failures;
}

async function measureCreates(cluster: Cluster) {
  const nginx = await startNginx(
    [servers[0].url],
    servers.map(({ gremlinUrl }) => gremlinUrl),
  );
  const stock: Record<string, Way> = {
    'HugeGraph itself': { create: (name) => create(servers[0].url, name), use: untilEachAnswers },
    'nginx, with a client that retries': {
      create: (name) => create(nginx.urls[0], name),
      use: (name) => untilAllAnswerBehind(nginx.urls[1], name),
    },
  };
  const ours: Record<string, Way> = {
    "Graphwarden's API": {
      id: 'API',
      create: (name) => cluster.api.createGraph({ params: cluster.graph(name), body: {} }),
      use: untilEachAnswers,
    },
    "Graphwarden's gateway": {
      id: 'gateway',
      create: (name) => create(cluster.gateways[0].url, name),
      use: untilEachAnswers,
    },
  };
  const results = new Map(
    Object.keys({ ...stock, ...ours }).map((way) => [
      way,
      [] as { answered: number; usable: number; failures: number }[],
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
      // A create takes longer the more graphs there are, so the ways take turns to go first.
      const inTurn = round % 2 ? Object.entries(ways).toReversed() : Object.entries(ways);
      for (const [way, { create, use }] of inTurn) {
        const { name } = freshGraph('bench');
        const began = performance.now();
        await create(name);
        const answered = performance.now() - began;
        const failures = await use(name);
        const usable = performance.now() - began;
        if (counted) results.get(way)!.push({ answered, usable, failures });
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

  const share = (way: string, until: 'answered' | 'usable', part: number) =>
    percentile(
      results.get(way)!.map((run) => run[until]),
      part,
    );
  const rows = [...results].map(([way, runs]) => {
    const ratio = share(way, 'usable', 0.5) / share('HugeGraph itself', 'usable', 0.5);
    const failed = runs.reduce((sum, { failures }) => sum + failures, 0);
    const id = ours[way]?.id;
    const verdicts = id
      ? [
          record({
            id: `hugegraph.create-${id.toLowerCase()}`,
            label: `Create by the ${id}: time against HugeGraph's own`,
            value: ratio,
            target: TARGET,
            atMost: true,
          }),
          record({
            id: `hugegraph.failures-${id.toLowerCase()}`,
            label: `Failed queries after a create by the ${id}`,
            value: failed,
            target: 0,
            atMost: true,
            unit: 'queries',
          }),
        ]
      : ['', ''];
    return [
      way,
      failed,
      runs.filter(({ failures }) => failures).length,
      ms(share(way, 'answered', 0.5)),
      ms(share(way, 'usable', 0.5)),
      ms(share(way, 'usable', 0.9)),
      ratio.toFixed(2),
      ...verdicts,
    ];
  });
  report(`From the create call until all three servers answer, ${BLOCKS * ROUNDS} creates each`, [
    [
      'through',
      'failed queries',
      'creates with one',
      'create answered',
      'median',
      'p90',
      'ratio',
      `target ${TARGET}`,
      'no failure',
    ],
    ...rows,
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
  const verdict = record({
    id: 'hugegraph.healing',
    label: 'A schema changed behind the gateway reaches every server, at worst',
    value: worst / 1000,
    target: 15,
    atMost: true,
    unit: 's',
  });
  report(
    `From a change made directly on a worker until every server has it, ${keys.length} changes`,
    [
      ['median', 'worst', 'target 15 s'],
      [ms(percentile(times, 0.5)), ms(worst), verdict],
    ],
  );
}

try {
  const cluster = await startStockCluster({ database: await startPostgres({ durable: true }) });
  try {
    if (wanted('create')) await measureCreates(cluster);
    if (wanted('healing')) await measureHealing(cluster);
  } finally {
    await cluster.stop();
  }
} finally {
  await stopEngines();
}
