import { afterAll, beforeAll } from 'vitest';
import { password, servers, up, username } from '../../scripts/engines/hugegraph.mjs';
import { startCluster } from '../support/cluster.ts';
import { driverCases } from '../support/gremlin-drivers.ts';
import type { DriverRig } from '../support/gremlin-drivers.ts';
import { freshGraph, nativeDrop } from '../support/hugegraph.ts';
import { startProxy } from '../support/proxy.ts';

const graph = freshGraph('sockets');
let rig: DriverRig;

beforeAll(async () => {
  await up();
  const cluster = await startCluster({ servers: 0 });
  const proxies = await Promise.all(servers.map(({ gremlinUrl }) => startProxy(gremlinUrl)));
  rig = {
    cluster,
    graph: graph.name,
    credentials: { username, password: password() },
    proxies: Object.fromEntries(servers.map(({ url }, at) => [new URL(url).host, proxies[at]])),
    sourceOf: (name) => `__g_DEFAULT-${name}`,
    addKey: (name) => `g.getGraph().schema().propertyKey('${name}').asText().create(); 0`,
  };
  const flags = servers.flatMap(({ url }, at) => [
    ...['--server', url],
    ...['--gremlin-port', new URL(proxies[at].url).port],
  ]);
  const env = { GRAPHWARDEN_ENGINE_PASSWORD: password() };
  await Promise.all([
    ...servers.map(({ url }) =>
      cluster.addAgent({ flags: ['--engine', 'hugegraph', ...flags, '--for', url], env }),
    ),
    cluster.addGateway({ engine: 'hugegraph', flags: ['--hold', '3m'] }),
  ]);
  for (const replica of Object.keys(rig.proxies)) await cluster.untilReplica(replica, 'live');
});

afterAll(async () => {
  await rig.cluster.stop();
  await Promise.all(Object.values(rig.proxies).map((proxy) => proxy.stop()));
  await nativeDrop(graph);
});

driverCases(() => rig);
