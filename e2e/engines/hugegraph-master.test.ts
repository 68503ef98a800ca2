import { afterAll, beforeAll, expect, test } from 'vitest';
import { password, servers, up } from '../../scripts/engines/hugegraph.mjs';
import { listAlerts, untilRaised, untilResolved } from '../support/alerts.ts';
import { startCluster } from '../support/cluster.ts';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import { asAdmin, freshGraph } from '../support/hugegraph.ts';
import { graphClient } from '../support/native.ts';
import { startProxy } from '../support/proxy.ts';
import type { Proxy } from '../support/proxy.ts';

const [kept, refused] = [freshGraph('kept').name, freshGraph('refused').name];
let cluster: Cluster;
/** The master's two ports. It is cut off and not killed, as a killed one may not start again. */
let toMaster: Proxy[];

beforeAll(async () => {
  await up();
  const [master, ...workers] = servers;
  toMaster = await Promise.all([startProxy(master.url), startProxy(master.gremlinUrl)]);
  const reached = [{ url: toMaster[0].url, gremlinUrl: toMaster[1].url }, ...workers];
  const named = reached.flatMap(({ url, gremlinUrl }) => [
    ...['--server', url],
    ...['--gremlin-port', new URL(gremlinUrl).port],
  ]);
  cluster = await startCluster({ servers: 0 });
  await Promise.all(
    reached.map(async ({ url }) => {
      await cluster.addAgent({
        flags: ['--engine', 'hugegraph', ...named, '--for', url],
        env: { GRAPHWARDEN_ENGINE_PASSWORD: password() },
      });
      await cluster.untilReplica(new URL(url).host, 'live');
    }),
  );
  await cluster.addGateway({ engine: 'hugegraph', flags: ['--hold', '2s'] });
  const created = await http('PUT', `${cluster.graphUrl(kept)}?timeout=2m`, { template: 'social' });
  expect(created.status, created.body.detail).toBe(201);
});

afterAll(async () => {
  toMaster?.forEach((proxy) => proxy.heal());
  await http('DELETE', `${cluster.graphUrl(kept)}?timeout=1m`);
  await cluster.stop();
  await Promise.all(toMaster.map((proxy) => proxy.stop()));
});

test('while the master is down, changes get 503, data is served, and one alert says what to do', async () => {
  const viaGateway = (name: string) => graphClient(cluster.gateways[0].url, name, asAdmin());
  const patch = { schema: { properties: { phone: 'text' } } };
  toMaster.forEach((proxy) => proxy.refuse());
  const alert = await untilRaised(cluster, 'replicaLost');

  const key = { name: 'phone', data_type: 'TEXT', cardinality: 'SINGLE' };
  const answers = await Promise.all([
    http('PUT', cluster.graphUrl(refused)),
    http('PATCH', `${cluster.graphUrl(kept)}/schema`, patch),
    viaGateway(refused).create(),
    viaGateway(kept).call('POST', '/schema/propertykeys', key),
  ]);
  for (const { status, headers, body } of answers) {
    expect([status, body.detail ?? body.message]).toEqual([503, expect.stringContaining('master')]);
    expect(headers.get('retry-after')).not.toBeNull();
  }
  expect((await viaGateway(kept).addPerson({ name: 'ada' })).status).toBe(201);
  expect((await viaGateway(kept).gremlin('g.V().count()')).body.result.data).toEqual([1]);
  expect(alert).toMatchObject({
    replica: new URL(toMaster[0].url).host,
    summary: expect.stringContaining('refused with 503'),
    advice: expect.stringContaining('--master'),
  });

  toMaster.forEach((proxy) => proxy.heal());
  await untilResolved(cluster, alert);
  expect((await http('PATCH', `${cluster.graphUrl(kept)}/schema?timeout=1m`, patch)).status).toBe(
    200,
  );
  expect((await http('GET', cluster.graphUrl(refused))).status).toBe(404);
  // Other tests may have left graphs on these servers, with faults of their own.
  const alerts = (await listAlerts(cluster)).filter(({ graph }) => !graph || graph.name === kept);
  expect(alerts.map(({ id }) => id)).toEqual([alert.id]);
});
