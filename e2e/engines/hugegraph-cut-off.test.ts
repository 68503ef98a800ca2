import { afterAll, beforeAll, expect, test } from 'vitest';
import { servers } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { asAdmin, freshGraph, nativeDrop, startStockCluster } from '../support/hugegraph.ts';
import { graphClient, replicaOf } from '../support/native.ts';
import type { GraphClient } from '../support/native.ts';
import { startProxy } from '../support/proxy.ts';
import type { Proxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';

const graph = freshGraph('cut');
const ids = servers.map(({ url }) => new URL(url).host);
let cluster: Cluster;
let proxy: Proxy;
let near: GraphClient;
let far: GraphClient;

/** Thirty reads of the label at once: what each answered, and which replicas did. */
async function readLabel(client: GraphClient) {
  const answers = await Promise.all(
    Array.from({ length: 30 }, () => client.get('/schema/vertexlabels/person')),
  );
  return {
    seen: [...new Set(answers.map(({ status, body }) => body.properties?.sort().join() ?? status))],
    replicas: [...new Set(answers.map(replicaOf))].sort(),
  };
}

beforeAll(async () => {
  cluster = await startStockCluster();
  proxy = await startProxy(cluster.coordinators[0].url);
  await cluster.addGateway({ engine: 'hugegraph', via: [proxy.url] });
  [near, far] = cluster.gateways.map(({ url }) => graphClient(url, graph.name, asAdmin()));
  const vertices = { person: { properties: ['name'], key: ['name'] } };
  await cluster.api.createGraph({
    params: cluster.graph(graph.name),
    query: { timeout: '2m' },
    body: { schema: { properties: { name: 'text', city: 'text' }, vertices } },
  });
});
afterAll(async () => {
  await Promise.all([cluster.stop(), proxy.stop()]);
  await nativeDrop(graph);
});

test('with a gateway cut off and a replica stale, a change succeeds, and that gateway shows it', async () => {
  await expect.poll(() => readLabel(far)).toEqual({ seen: ['name'], replicas: ids });
  proxy.refuse();
  await cluster.agents.find(({ args }) => args.at(-3) === servers[2].url)!.kill();
  await cluster.untilReplica(ids[2], 'lost');
  await until('the gateway is lost', async () =>
    (await cluster.api.listGateways({ params: cluster.params })).items.some(
      ({ presence }) => presence !== 'live',
    ),
  );

  await near.appendToPeople('city');
  expect((await readLabel(far)).seen).toEqual(['city,name']);
  const stale = graphClient(servers[2].url, graph.name, asAdmin());
  expect((await readLabel(stale)).seen).toEqual(['name']);

  await cluster.coordinators[0].kill();
  for (const client of [near, far])
    await expect
      .poll(() => readLabel(client))
      .toEqual({ seen: ['city,name'], replicas: ids.slice(0, 2) });

  await Promise.all(cluster.agents.map((agent) => agent.kill()));
  await expect.poll(() => readLabel(far)).toEqual({ seen: ['city,name'], replicas: [ids[0]] });
});
