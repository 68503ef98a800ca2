import { afterAll, beforeAll, expect, test } from 'vitest';
import { password, pid, servers, username } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { freshGraph, nativeDrop, serverFlags, startStockCluster } from '../support/hugegraph.ts';
import { runawayCases } from '../support/runaway.ts';

const graphs = [freshGraph('queries'), freshGraph('other')];
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startStockCluster({}, serverFlags);
  for (const { name } of graphs)
    await cluster.api.createGraph({
      params: cluster.graph(name),
      query: { timeout: '3m' },
      body: { template: 'social' },
    });
});
afterAll(async () => {
  await cluster?.stop();
  for (const graph of graphs) await nativeDrop(graph);
});

const { ask } = runawayCases(() => ({
  cluster,
  graph: graphs[0].name,
  other: graphs[1].name,
  credentials: { username, password: password() },
  sourceOf: (name) => `__g_DEFAULT-${name}`,
  // The launcher tells each server that it has so many cores.
  threads: 16,
  pids: servers.map(({ name }) => pid(name)),
  classPath: '.',
}));

test('the console takes Cypher, whose digest has no value in it', async () => {
  expect((await ask('cypher', "CREATE (n:person {name: 'Cy'})"))[0].error).toBeNull();
  expect(await ask('cypher', "MATCH (n:person {name: 'Cy'}) RETURN n")).toMatchObject([
    { vertices: [{ label: 'person', caption: 'Cy' }] },
  ]);
  expect((await ask('cypher', 'MATCH nonsense'))[0].error).toBeTruthy();
  await expect
    .poll(async () =>
      (await cluster.api.listDigests({ params: cluster.params })).items.map(({ shape }) => shape),
    )
    .toContain('MATCH (n:person {name: ?}) RETURN n');
});
