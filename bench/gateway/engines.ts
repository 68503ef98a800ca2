// The stock servers, with their agents and a coordinator, which run during nginx's turns too.
// A launcher reads its settings when it is loaded, so what uses one is loaded only once its cluster is up.
import startHugeGraph from '../../e2e/engines/stock-cluster.ts';
import startJanusGraph from '../../e2e/janusgraph/stock-cluster.ts';
import type { Cluster } from '../../e2e/support/cluster.ts';
import { graphClient } from '../../e2e/support/native.ts';
import { Part } from '../../e2e/support/part.ts';
import { startPostgres } from '../../e2e/support/postgres.ts';
import { routed } from '../../e2e/support/queries.ts';
import { scratchFolder } from '../../e2e/support/scratch.ts';
import { wanted } from '../results.ts';
import { measureFlood } from './flood.ts';
import type { Flood } from './flood.ts';
import { startBalancer } from './proxies.ts';
import { compare } from './throughput.ts';
import type { Load } from './throughput.ts';

const TARGET = 0.97;
const CONNECTIONS = 16;

/** BENCH_GATEWAY names the `bin/graphwarden.js` of another checkout, which shows what a change costs. */
async function otherGateway({ api, params, coordinators }: Cluster) {
  if (!process.env.BENCH_GATEWAY) return undefined;
  const { engine } = await api.getCluster({ params });
  const part = new Part([
    ...['gateway', '--engine', engine, '--id', 'other', '--coordinator', coordinators[0].url],
    ...['--port', 0, '--metrics-port', 0, '--data-dir', scratchFolder()],
  ]);
  part.program = process.env.BENCH_GATEWAY;
  return part.start();
}

/** Stops a server for four fifths of the time, as a container's limit on processor time does. */
async function whileThrottled(pid: number, measure: () => Promise<void>) {
  const throttle = setInterval(() => {
    process.kill(pid, 'SIGSTOP');
    setTimeout(() => process.kill(pid, 'SIGCONT'), 80);
  }, 100);
  await measure().finally(() => clearInterval(throttle));
}

async function compareOn(
  cluster: Cluster,
  servers: string[],
  { id, what }: { id: string; what: string },
  load: Omit<Load, 'connections' | 'expected'>,
  flood?: Pick<Flood, 'title' | 'flooded'> & { graph: string; slowPid: number },
) {
  const proxies = { nginx: await startBalancer(servers), gateway: cluster.gateways[0] };
  try {
    const label = `Throughput of ${what}, against nginx's`;
    const other = await otherGateway(cluster);
    const full = { ...load, connections: CONNECTIONS, expected: 'Lisbon' };
    await compare(
      { id: `gateway.${id}`, label, target: TARGET },
      { ...proxies, ...(other && { other }) },
      full,
    );
    await other?.stop();
    if (!flood) return;
    const leastConn = await startBalancer(servers, 'least_conn;');
    await whileThrottled(flood.slowPid, () =>
      compare(
        {
          id: `gateway.unequal-${id}`,
          label: `The same with one slow server, for ${what}`,
          target: 1,
        },
        { ...proxies, 'nginx, least_conn': leastConn },
        { ...full, warmUpRounds: 2, rounds: 9 },
      ),
    ).finally(() => leastConn.stop());
    if (!wanted('flood')) return;
    const { items } = await cluster.api.listReplicas({ params: cluster.params });
    const threads = items.reduce((sum, { scriptThreads }) => sum + scriptThreads!, 0);
    await measureFlood(proxies, {
      ...flood,
      id,
      threads,
      headers: load.headers!,
      read: load.body!,
      cap: (concurrency) =>
        routed(
          cluster,
          cluster.api.setGuards({
            params: cluster.params,
            query: { name: flood.graph },
            body: { concurrency },
          }),
        ),
    });
  } finally {
    await proxies.nginx.stop();
  }
}

/** Runs `measure` beside two new graphs, and then drops them and stops the cluster. */
async function withGraphs(
  cluster: Cluster,
  name: string,
  measure: (other: string) => Promise<void>,
) {
  const calls = [name, `${name}_other`].map((one) => ({
    params: cluster.graph(one),
    query: { timeout: '2m' },
  }));
  try {
    for (const call of calls)
      await cluster.api.createGraph({ ...call, body: { template: 'social' } });
    await measure(`${name}_other`);
    for (const call of calls) await cluster.api.dropGraph(call);
  } finally {
    await cluster.stop();
  }
}

export async function measureHugeGraph() {
  const stopEngine = await startHugeGraph();
  try {
    const { servers, pid } = await import('../../scripts/engines/hugegraph.mjs');
    const { asAdmin, freshGraph, routeOf, serverFlags, startStockCluster } =
      await import('../../e2e/support/hugegraph.ts');
    const cluster = await startStockCluster({ database: await startPostgres() }, serverFlags);
    const graph = freshGraph('bench');
    await withGraphs(cluster, graph.name, async (other) => {
      const load = { headers: asAdmin(), warmUpRounds: 25, rounds: 21 };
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
        {
          title: 'HugeGraph',
          graph: other,
          flooded: `__g_DEFAULT-${other}`,
          slowPid: pid('server3'),
        },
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
    const { pidOf } = await import('../../scripts/engines/janusgraph.mjs');
    const { credentials, servers } = await import('../../e2e/support/janusgraph.ts');
    const { freshGraph, query, startJanusCluster } =
      await import('../../e2e/support/janus-cluster.ts');
    const cluster = await startJanusCluster({ database: await startPostgres() });
    const { name } = freshGraph('bench');
    await withGraphs(cluster, name, async (other) => {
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
        { path: '/gremlin', body, headers: { authorization }, warmUpRounds: 45, rounds: 21 },
        {
          title: 'JanusGraph',
          graph: other,
          flooded: `${other}_traversal`,
          slowPid: pidOf('server2'),
        },
      );
    });
  } finally {
    await stopEngine();
  }
}
