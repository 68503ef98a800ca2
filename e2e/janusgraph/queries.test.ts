import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { VERSION } from '../../scripts/engines/janusgraph-config.mjs';
import { pidOf } from '../../scripts/engines/janusgraph.mjs';
import { cacheDir } from '../../scripts/engines/toolchain.mjs';
import type { Cluster } from '../support/cluster.ts';
import { discardGraph, freshGraph, startJanusCluster } from '../support/janus-cluster.ts';
import { credentials, servers } from '../support/janusgraph.ts';
import { runawayCases } from '../support/runaway.ts';

const { name: graph } = freshGraph('queries');
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startJanusCluster();
  await cluster.api.createGraph({
    params: cluster.graph(graph),
    query: { timeout: '3m' },
    body: { template: 'social' },
  });
});
afterAll(async () => {
  await cluster?.stop();
  await discardGraph(graph);
});

runawayCases(() => ({
  ...{ cluster, graph, credentials },
  sourceOf: (name) => (name === 'graph' ? 'g' : `${name}_traversal`),
  other: 'graph',
  threads: 8,
  pids: servers.map(({ name }) => pidOf(name)),
  classPath: join(cacheDir(), `janusgraph-${VERSION}/lib/*`),
}));
