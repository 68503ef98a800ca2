// After kill -9 of a built-in server under load: how long it still gets traffic, and when its alert is raised.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { startCluster } from '../e2e/support/cluster.ts';
import { followEvents } from '../e2e/support/events.ts';
import { graphClient, replicaOf } from '../e2e/support/native.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { until } from '../e2e/support/until.ts';
import { ms, report } from './report.ts';
import { record } from './results.ts';

const KILLS = 6;
const CLIENTS = 4;

const cluster = await startCluster({
  database: await startPostgres({ durable: true }),
  gateways: 1,
});
const events = await followEvents([cluster.coordinators[0].url]);
await cluster.api.createGraph({ params: cluster.graph('load'), body: { template: 'social' } });
const graph = graphClient(cluster.gateways[0].url, 'load');

const served = new Set<string | null>();
const counts = { requests: 0, failures: 0 };
let loading = true;
const load = Array.from({ length: CLIENTS }, async () => {
  for (; loading; counts.requests++) {
    const answer = await graph.call('GET', '/graph/vertices?limit=1');
    if (answer.status === 200) served.add(replicaOf(answer));
    else counts.failures++;
  }
});

async function killOne(place: number) {
  const [server, id] = [cluster.servers[place], `server-${place + 1}`];
  served.clear();
  await until(`${id} gets traffic`, () => served.has(id));
  await until(
    'no alert is open',
    async () => !(await cluster.api.listAlerts({ query: { state: 'open' } })).total,
  );
  const raised = events.next(
    (event) =>
      event.kind === 'alert' &&
      event.value.kind === 'replicaLost' &&
      event.replica === id &&
      !event.value.resolvedAt,
  );

  const began = performance.now();
  await server.kill();
  // A dead server cannot count, so a socket takes its port, notes each request for the graph, and resets it.
  let trafficMs = performance.now() - began;
  const witness = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (bytes) => {
        if (bytes.includes('/graphs/load')) trafficMs = performance.now() - began;
        socket.resetAndDestroy();
      }),
  );
  await once(witness.listen(Number(new URL(server.url).port), '127.0.0.1'), 'listening');
  await raised;
  const alertMs = performance.now() - began;
  await new Promise((resolve) => witness.close(resolve));
  await server.start();
  return { trafficMs, alertMs };
}

try {
  const kills = [];
  while (kills.length < KILLS) kills.push(await killOne(kills.length % 3));
  const [traffic, alert] = [
    kills.map((kill) => kill.trafficMs),
    kills.map((kill) => kill.alertMs),
  ].map((all) => Math.max(...all));
  report(
    `After kill -9 of a server, the worst of ${KILLS}; ${counts.failures} of ${counts.requests} reads failed`,
    [
      ['until', 'time', 'target', ''],
      [
        'it gets no more traffic',
        ms(traffic),
        '1 s',
        record({
          id: 'failover.traffic',
          label: 'A killed server gets no more traffic, at worst',
          value: traffic,
          target: 1000,
          atMost: true,
          unit: 'ms',
        }),
      ],
      [
        'its alert is raised',
        ms(alert),
        '5 s',
        record({
          id: 'failover.alert',
          label: 'Its alert is raised, at worst',
          value: alert / 1000,
          target: 5,
          atMost: true,
          unit: 's',
        }),
      ],
    ],
  );
} finally {
  loading = false;
  await Promise.all(load);
  events.stop();
  await cluster.stop();
}
