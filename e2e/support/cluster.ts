import { createApi } from '../../server/client/api.ts';
import { startDatabase } from './database.ts';
import type { TestDatabase } from './database.ts';
import { Part } from './part.ts';
import { freePort, removeFolder, scratchFolder } from './scratch.ts';
import { until } from './until.ts';

type Flags = (string | number)[];

export interface ClusterOptions {
  coordinators?: number;
  /** Built-in servers, named server-1 and so on. */
  servers?: number;
  gateways?: number;
  /** The default is `startDatabase()`. It is stopped with the cluster. */
  database?: TestDatabase;
  coordinatorFlags?: Flags;
  coordinatorEnv?: Record<string, string>;
  /** What `api` calls with. */
  token?: string;
  /** Another release's `graphwarden`. */
  program?: string;
}

/** How a part that is added differs. `via` takes the coordinators' place, as a proxy does. */
interface Variation {
  flags?: Flags;
  via?: string[];
  env?: Record<string, string>;
}

/** The cluster `local`, each part its own process that a test can kill, freeze and start again. */
export async function startCluster(options: ClusterOptions = {}) {
  const database = options.database ?? (await startDatabase());
  const folder = scratchFolder();
  const coordinators: Part[] = [];
  const servers: Part[] = [];
  const gateways: Part[] = [];
  const agents: Part[] = [];
  const indexers: Part[] = [];

  const reach = (via = coordinators.map(({ url }) => url)) =>
    via.flatMap((url) => ['--coordinator', url]);
  async function add(list: Part[], args: Flags, { flags = [], env }: Variation) {
    const part = new Part([...args, ...flags], { DATABASE_URL: database.url, ...env });
    part.program = options.program ?? part.program;
    list.push(part);
    part.args.push('--port', String(await freePort()));
    return part.start();
  }
  const times = (count: number, start: () => Promise<Part>) =>
    Promise.all(Array.from({ length: count }, start));

  const addCoordinator = ({
    flags = options.coordinatorFlags,
    env = options.coordinatorEnv,
  }: Variation = {}) => add(coordinators, ['coordinator'], { flags, env });
  await times(options.coordinators ?? 1, () => addCoordinator());
  const api = createApi({
    urls: coordinators.map(({ url }) => url),
    actor: 'test',
    token: options.token,
  });
  const params = { cluster: 'local' };

  const cluster = {
    database,
    coordinators,
    servers,
    gateways,
    agents,
    indexers,
    api,
    /** The parameters of the cluster's routes. */
    params,
    /** The parameters of a graph's routes. */
    graph: (name: string, space = 'DEFAULT') => ({ ...params, space, name }),
    /** A graph's address in the first coordinator's API. */
    graphUrl: (name: string) =>
      `${coordinators[0].url}/api/v1/clusters/local/graphspaces/DEFAULT/graphs/${name}`,
    addCoordinator,
    /** Starts a built-in server, and waits until it is live. */
    async addServer(variation: Variation = {}) {
      const id = `server-${servers.length + 1}`;
      const part = await add(servers, ['server', '--id', id, ...reach(variation.via)], variation);
      await cluster.untilReplica(id, 'live');
      return part;
    },
    /** Starts the agent of a stock server, which `flags` name. */
    addAgent: (variation: Variation) => add(agents, ['agent', ...reach(variation.via)], variation),
    addIndexer: (variation: Variation = {}) =>
      add(indexers, ['indexer', '--id', `indexer-${indexers.length + 1}`], variation),
    /** Starts a gateway, and waits until it has registered. */
    async addGateway(variation: Variation & { engine?: string } = {}) {
      const id = `gateway-${gateways.length + 1}`;
      const args = [
        '--engine',
        variation.engine ?? 'builtin',
        '--id',
        id,
        '--metrics-port',
        0,
        '--data-dir',
        `${folder}/${id}`,
      ];
      const part = await add(gateways, ['gateway', ...args, ...reach(variation.via)], variation);
      await until(`${id} registers`, async () =>
        (await api.listGateways({ params })).items.some((one) => one.id === id),
      );
      return part;
    },
    untilReplica: (replica: string, state: string) =>
      until(
        `${replica} is ${state}`,
        async () => (await api.getReplica({ params: { ...params, replica } })).state === state,
      ),
    /** Waits until a graph is in `state`, and gives it. */
    untilGraph: (name: string, state: string) =>
      until(`${name} is ${state}`, async () => {
        const graph = await api.getGraph({ params: cluster.graph(name) });
        if (graph.status.state !== state) throw new Error(JSON.stringify(graph.status));
        return graph;
      }),
    async stop() {
      await Promise.all(
        [...gateways, ...agents, ...indexers, ...servers, ...coordinators].map((part) =>
          part.kill(),
        ),
      );
      await database.stop();
      removeFolder(folder);
    },
  };
  await times(options.servers ?? 3, () => cluster.addServer());
  await times(options.gateways ?? 0, () => cluster.addGateway());
  return cluster;
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
