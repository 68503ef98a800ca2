import { afterAll, beforeAll, expect, test } from 'vitest';

import type { Cluster } from '../support/cluster.ts';
import { freshGraph, nativeDrop, onEachServer, startStockCluster } from '../support/hugegraph.ts';
import { runCli } from '../support/part.ts';

const graph = freshGraph('leave');
const onServers = onEachServer(graph.name);
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startStockCluster();
  const params = cluster.graph(graph.name);
  await cluster.api.createGraph({ params, query: { timeout: '2m' }, body: { template: 'social' } });
});
afterAll(async () => {
  await cluster.stop();
  await nativeDrop(graph);
});

test('a detach removes a marker from storage and from every cache, and the graph serves without us', async () => {
  const listing = () =>
    Promise.all(
      onServers.map(async (one) =>
        JSON.stringify(await one.ok('GET', '/schema')).includes('marker'),
      ),
    );
  // As an agent of the first release left it, that died in the middle of a refresh.
  const marker = 'graphwarden_marker_0123456789ab';
  await onServers[0].ok('POST', '/schema/propertykeys', { name: marker, data_type: 'BOOLEAN' });
  for (const one of onServers) await one.ok('GET', `/schema/propertykeys/${marker}`);
  expect(await listing()).toEqual([true, true, true]);

  const detached = await runCli([
    'cluster',
    'detach',
    '--coordinator',
    cluster.coordinators[0].url,
    '--timeout',
    '90s',
  ]);
  expect(detached).toMatchObject({ code: 0, stdout: expect.stringContaining('local is detached') });
  await Promise.all(
    [...cluster.agents, ...cluster.gateways, ...cluster.coordinators].map((part) => part.kill()),
  );

  expect(await listing()).toEqual([false, false, false]);
  for (const [place, one] of onServers.entries())
    expect((await one.addPerson({ name: `person ${place}` })).status).toBe(201);
});
