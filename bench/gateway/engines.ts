// The stock servers, with their agents and a coordinator, which run during nginx's turns too.
// A launcher reads its settings when it is loaded, so what uses one is loaded only once its cluster is up.
import startHugeGraph from '../../e2e/engines/stock-cluster.ts';
import startJanusGraph from '../../e2e/janusgraph/stock-cluster.ts';
import type { Cluster } from '../../e2e/support/cluster.ts';
import { graphClient } from '../../e2e/support/native.ts';
import { startPostgres } from '../../e2e/support/postgres.ts';
import { startBalancer } from './proxies.ts';
import { compare } from './throughput.ts';
import type { Load } from './throughput.ts';

const TARGET = 0.95;
const CONNECTIONS = 16;

async function compareOn(
  cluster: Cluster,
  servers: string[],
  { id, what }: { id: string; what: string },
  load: Omit<Load, 'connections' | 'expected'>,
) {
  const nginx = await startBalancer(servers);
  await compare(
    { id: `gateway.${id}`, label: `Throughput of ${what}, against nginx's`, target: TARGET },
    { nginx, gateway: cluster.gateways[0] },
    { ...load, connections: CONNECTIONS, expected: 'Lisbon' },
  ).finally(nginx.stop);
}

/** Runs `measure` on a new graph, and then drops it and stops the cluster. */
async function withGraph(cluster: Cluster, name: string, measure: () => Promise<void>) {
  const call = { params: cluster.graph(name), query: { timeout: '2m' } };
  try {
    await cluster.api.createGraph({ ...call, body: { template: 'social' } });
    await measure().finally(() => cluster.api.dropGraph(call));
  } finally {
    await cluster.stop();
  }
}

export async function measureHugeGraph() {
  const stopEngine = await startHugeGraph();
  try {
    const { servers } = await import('../../scripts/engines/hugegraph.mjs');
    const { asAdmin, freshGraph, routeOf, serverFlags, startStockCluster } =
      await import('../../e2e/support/hugegraph.ts');
    const cluster = await startStockCluster({ database: await startPostgres() }, serverFlags);
    const graph = freshGraph('bench');
    await withGraph(cluster, graph.name, async () => {
      const load = { headers: asAdmin(), warmUpRounds: 30, rounds: 30 };
      const { id } = await graphClient(cluster.gateways[0].url, graph.name, asAdmin()).ok(
        'POST',
        '/graph/vertices',
        { label: 'person', properties: { name: 'Ada', city: 'Lisbon' } },
      );
      await compareOn(
        cluster,
        servers.map(({ url }) => url),
        { id: 'hugegraph-rest', what: 'REST reads on HugeGraph' },
        { ...load, path: `${routeOf(graph)}/graph/vertices/${encodeURIComponent(`"${id}"`)}` },
      );
      // nginx gets the Gremlin ports too: REST's /gremlin would cost it a second hop.
      const aliases = { g: `__g_DEFAULT-${graph.name}` };
      await compareOn(
        cluster,
        servers.map(({ gremlinUrl }) => gremlinUrl),
        { id: 'hugegraph-gremlin', what: 'Gremlin on HugeGraph' },
        { ...load, path: '/gremlin', body: { gremlin: 'g.V(x)', bindings: { x: id }, aliases } },
      );
    });
  } finally {
    await stopEngine();
  }
}

export async function measureJanusGraph() {
  process.env.JANUSGRAPH_FULL_SPEED ??= '1';
  const stopEngine = await startJanusGraph();
  try {
    const { credentials, servers } = await import('../../e2e/support/janusgraph.ts');
    const { freshGraph, query, startJanusCluster } =
      await import('../../e2e/support/janus-cluster.ts');
    const cluster = await startJanusCluster({ database: await startPostgres() });
    const { name } = freshGraph('bench');
    await withGraph(cluster, name, async () => {
      const [id] = await query(
        servers[0].url,
        name,
        "g.addV('person').property('name', 'Ada').property('city', 'Lisbon').id()",
      );
      const body = {
        gremlin: 'g.V(x).valueMap()',
        bindings: { x: Number(id) },
        aliases: { g: `${name}_traversal` },
      };
      const authorization = `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`;
      await compareOn(
        cluster,
        servers.map(({ url }) => url),
        { id: 'janusgraph', what: 'Gremlin on JanusGraph' },
        { path: '/gremlin', body, headers: { authorization }, warmUpRounds: 50, rounds: 40 },
      );
    });
  } finally {
    await stopEngine();
  }
}
