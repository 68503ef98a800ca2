import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { listAlerts, untilRaised, untilResolved } from './support/alerts.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { runCli } from './support/part.ts';
import type { Part } from './support/part.ts';
import type { Postgres } from './support/postgres.ts';
import { startProxy, watchSockets } from './support/proxy.ts';
import type { Proxy } from './support/proxy.ts';
import { root } from './support/scratch.ts';
import { until } from './support/until.ts';

const PREFIX = 'graphwarden_coordinator_';

let cluster: Cluster;
let toCoordinator: Proxy;

beforeAll(async () => {
  cluster = await startCluster({
    coordinators: 2,
    servers: 1,
    coordinatorFlags: ['--lease', '6s'],
  });
  toCoordinator = await startProxy(cluster.coordinators[0].url);
  await Promise.all([
    cluster.addServer({ flags: ['--max-graphs', 2] }),
    cluster.addGateway({ via: [toCoordinator.url] }),
  ]);
  for (const name of ['one', 'two']) await http('PUT', cluster.graphUrl(name));
});

afterAll(async () => {
  await cluster?.stop();
  await toCoordinator?.stop();
});

const statusOf = async (part: Part, path: string) =>
  (await http('GET', part.metricsUrl + path)).status;

async function alertEvents() {
  const { body } = await http('GET', `${cluster.coordinators[0].url}/api/v1/events?kind=alert`);
  return body.items.map(({ type }: { type: string }) => type).reverse();
}

it('stays live without the database, is not ready, and raises nothing when it returns', async () => {
  const dependents = [...cluster.coordinators, ...cluster.servers];
  const [gateway] = cluster.gateways;
  const readiness = () => Promise.all(dependents.map((part) => statusOf(part, '/readyz')));
  await expect.poll(readiness).toEqual([200, 200, 200, 200]);

  const database = cluster.database as unknown as Postgres | { part: Part };
  await ('part' in database ? database.part.stop() : database.pause());
  await expect.poll(readiness).toEqual([503, 503, 503, 503]);
  for (const part of [...dependents, gateway]) {
    expect(await statusOf(part, '/healthz')).toBe(200);
    expect(await statusOf(part, '/metrics')).toBe(200);
  }
  expect(await statusOf(gateway, '/readyz')).toBe(200);
  const samples = () => scrape(cluster.coordinators[0]);
  await until(
    'every lease has ended',
    async () => (await samples())[`${PREFIX}state_age_seconds`] > 6,
  );
  expect((await samples())[`${PREFIX}graphs{cluster="local",state="READY"}`]).toBe(2);

  await ('part' in database ? database.part.start() : database.resume());
  await expect.poll(readiness).toEqual([200, 200, 200, 200]);
  expect(await alertEvents()).toEqual([]);
});

it("raises a failed binding in the engine's words, once, and resolves it on its action", async () => {
  await http('PUT', cluster.graphUrl('three'));
  // This waits out the grace after the outage above, so a false alert from that would show here too.
  const alert = await untilRaised(cluster, 'bindingFailed');
  const { status } = await cluster.untilGraph('three', 'FAILED');
  expect(alert).toMatchObject({
    replica: 'server-2',
    graph: { space: 'DEFAULT', name: 'three' },
    detail: status.replicas[1].error,
    action: 'retryGraph',
  });
  await cluster.api.acknowledgeAlert({ params: { id: alert.id }, body: { for: '100ms' } });
  await expect.poll(alertEvents).toContain('alert.unmuted');
  await expect
    .poll(() => scrape(cluster.coordinators[1]))
    .toMatchObject({
      [`${PREFIX}replicas{cluster="local",state="live"}`]: 2,
      [`${PREFIX}bindings{cluster="local",replica="server-2",state="FAILED"}`]: 1,
      [`${PREFIX}open_alerts{cluster="local",kind="bindingFailed",severity="warning"}`]: 1,
    });

  await http('DELETE', cluster.graphUrl('one'));
  await cluster.api.retryGraph({ params: cluster.graph('three') });
  await untilResolved(cluster, alert);
  expect(await alertEvents()).toEqual([
    'alert.raised',
    'alert.acknowledged',
    'alert.unmuted',
    'alert.resolved',
  ]);
});

it('makes one alert of a killed replica, and reopens it when the replica dies again', async () => {
  const [, server] = cluster.servers;
  await server.kill();
  const alert = await untilRaised(cluster, 'replicaLost');
  expect(await listAlerts(cluster, 'open')).toMatchObject([{ replica: 'server-2' }]);
  await server.start();
  await untilResolved(cluster, alert);

  await server.kill();
  expect(await untilRaised(cluster, 'replicaLost')).toMatchObject({ id: alert.id, recurrences: 1 });
  await cluster.api.forgetReplica({ params: { ...cluster.params, replica: 'server-2' } });
  await untilResolved(cluster, alert);
});

it('raises a gateway whose watch is cut, which the command line lists and mutes', async () => {
  toCoordinator.refuse(watchSockets);
  const alert = await untilRaised(cluster, 'watchLagging');
  expect(alert.gateway).toBe('gateway-1');

  const cli = (...args: string[]) =>
    runCli(['alert', ...args, '--coordinator', cluster.coordinators[0].url]);
  const id = alert.id.slice(0, 8);
  const [silenced] = await Promise.all([
    cli('silence', id, '--for', '2h', '--json'),
    cli('acknowledge', alert.id),
  ]);
  const { at, until } = JSON.parse(silenced.stdout).silenced;
  expect(Date.parse(until) - Date.parse(at)).toBe(7_200_000);
  const [list, status, elsewhere] = await Promise.all([
    cli('list', '--kind', 'watchLagging'),
    cli('status', id),
    cli('list', '--cluster', 'lcoal'),
  ]);
  expect(list.stdout).toMatch(
    new RegExp(
      `^ID .*\\n${id} +local +warning +watchLagging +acknowledged,silenced +\\d+[sm] .*gateway-1`,
    ),
  );
  expect(status.stdout).toContain(alert.advice);
  expect(status.stdout).toMatch(/^Silenced: +by .*\(CLI\), until /m);
  expect(elsewhere.code).toBe(3);
  expect(JSON.parse((await cli('unmute', id, '--json')).stdout)).toMatchObject({
    acknowledged: null,
    silenced: null,
  });

  toCoordinator.heal();
  await untilResolved(cluster, alert);
});

it('raises a killed gateway, which the command line lists and forgets', async () => {
  const cli = (...args: string[]) =>
    runCli(['gateway', '--coordinator', cluster.coordinators[0].url, ...args]);
  await (await cluster.addGateway()).kill();
  const alert = await untilRaised(cluster, 'gatewayLost');

  const [list, live, elsewhere] = await Promise.all([
    cli('list'),
    cli('forget', 'gateway-1'),
    cli('forget', 'gateway-2', '--cluster', 'other'),
  ]);
  expect(list.stdout).toMatch(
    /^ID .*\ngateway-1 +live +http\S+ +[\d.]+ +[\d.]+ +0 +connected.*\ngateway-2 +lost +http\S+( +-){4}\n$/,
  );
  expect([live.code, elsewhere.code]).toEqual([4, 3]);
  expect((await cli('forget', 'gateway-2')).stdout).toBe('gateway-2 is forgotten.\n');
  await untilResolved(cluster, alert);
});

it('has documented metrics, with no graph name or path in a label', async () => {
  await http('GET', `${cluster.coordinators[0].url}/api/v1/three`);
  const parts = [cluster.coordinators[0], cluster.servers[0], cluster.gateways[0]];
  const samples = (await Promise.all(parts.map(scrape))).flatMap(Object.keys);
  expect(samples).toContain(
    `${PREFIX}requests_total{method="PUT",route="/api/v1/clusters/:cluster/graphspaces/:space/graphs/:name",status="201"}`,
  );
  expect(samples.filter((sample) => sample.includes('three'))).toEqual([]);

  const page = readFileSync(join(root, 'docs/reference/metrics.md'), 'utf8');
  const undocumented = samples.filter((sample) => {
    const [, name] = /^(graphwarden_\w+?)(_bucket|_sum|_count)?\b/.exec(sample) ?? [];
    return name && !page.includes(`\`${name}\``);
  });
  expect(undocumented).toEqual([]);
});
