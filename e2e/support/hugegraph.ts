import { setTimeout } from 'node:timers/promises';
import { password, pid, servers, up, username } from '../../scripts/engines/hugegraph.mjs';
import type { GraphRef, ServerSettings } from '../../server/engines/engine.ts';
import { Slots } from '../../server/runtime/slots.ts';
import { startCluster } from './cluster.ts';
import type { ClusterOptions } from './cluster.ts';
import { CONFIRM_DROP, graphClient } from './native.ts';
import { root } from './scratch.ts';

/** The flags that name the launcher's servers, as they are shipped: with only their REST ports. */
export const shippedFlags = servers.flatMap(({ url }) => ['--server', url]);

/** With their Gremlin ports too. */
export const serverFlags = servers.flatMap(({ url, gremlinUrl }) => [
  '--server',
  url,
  '--gremlin-port',
  new URL(gremlinUrl).port,
]);

/** For an agent's `--restart-command`. With no name, it restarts the server that the agent names. */
export const restartCommand = (name = '"$GRAPHWARDEN_SERVER"') =>
  `node ${root}/scripts/engines/hugegraph.mjs restart ${name}`;

export const asAdmin = () => ({ authorization: `Basic ${btoa(`${username}:${password()}`)}` });

/** A client of one graph for each server, the master first. */
export const onEachServer = (name: string) =>
  servers.map(({ url }) => graphClient(url, name, asAdmin()));

/** The launcher's servers, the master first, each knowing the others. */
export function stockSettings(): ServerSettings[] {
  return servers.map((server) => ({
    ...server,
    gremlinUrl: null,
    id: server.name,
    credentials: { username, password: password() },
    peers: servers.filter((other) => other !== server),
  }));
}

export { freshGraph } from './fresh-graph.ts';

export const routeOf = ({ space, name }: { space: string; name: string }) =>
  `/graphspaces/${space}/graphs/${name}`;

/** A call straight to a server's REST port, as the administrator. Server 0 is the master. */
export async function native(server: number, method: string, path: string, body?: unknown) {
  const response = await fetch(servers[server].url + path, {
    method,
    headers: {
      ...asAdmin(),
      'content-type': 'application/json',
    },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  const text = await response.text();
  return { status: response.status, body: text.startsWith('{') ? JSON.parse(text) : text };
}

/** A create that goes round Graphwarden, and so has HugeGraph's own settings. */
export function nativeCreate(graph: GraphRef, config: object = {}) {
  const { name } = graph;
  const required = { backend: 'hstore', serializer: 'binary', store: name, nickname: name };
  return native(0, 'POST', routeOf(graph), { ...required, ...config });
}

/** Two at once could hold the server's task threads for the rest of the run. */
const drops = new Slots(1);

export function nativeDrop(graph: GraphRef, server = 0) {
  return drops.use(() => native(server, 'DELETE', routeOf(graph) + CONFIRM_DROP));
}

/** How long a store waits for a partition. */
export const STORE_GIVES_UP_MS = 10_000;

/** Freezes the store at once, for that long. */
export async function stallStore() {
  const store = pid('store');
  process.kill(store, 'SIGSTOP');
  await setTimeout(STORE_GIVES_UP_MS);
  process.kill(store, 'SIGCONT');
}

/** The launcher's servers as the cluster `local`: a coordinator, an agent for each, and a gateway. */
export async function startStockCluster(options: ClusterOptions = {}, agentFlags = shippedFlags) {
  await up();
  const cluster = await startCluster({ ...options, servers: 0 });
  const env = { GRAPHWARDEN_ENGINE_PASSWORD: password() };
  await Promise.all(
    servers.map(async ({ url }) => {
      await cluster.addAgent({
        flags: ['--engine', 'hugegraph', ...agentFlags, '--for', url],
        env,
      });
      await cluster.untilReplica(new URL(url).host, 'live');
    }),
  );
  await cluster.addGateway({ engine: 'hugegraph' });
  return cluster;
}
