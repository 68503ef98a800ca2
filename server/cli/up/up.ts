import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createApi } from '../../client/api.ts';
import type { Api } from '../../client/api.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { limits } from '../../contract/limits.ts';
import { isProblem } from '../../contract/problem.ts';
import type { ReplicaView } from '../../contract/views.ts';
import type { ServerSettings } from '../../engines/engine.ts';
import { messageOf, StartError } from '../../runtime/errors.ts';
import { lockFolder } from '../../runtime/folder-lock.ts';
import { aborted, pause } from '../../runtime/pause.ts';
import { print } from '../terminal.ts';
import { claimPort, reclaimPort } from './ports.ts';
import { createSample } from './sample.ts';
import { say, Supervised } from './supervisor.ts';

type Args = (string | number)[];

export interface UpPlan {
  cluster: string;
  engine: string;
  settings: ClusterSettings;
  dataDir: string;
  port: number;
  gatewayPort: number;
  /** The gateway's, with the indexer's or the agents' after it. 0 takes free ones. */
  metricsPort: number;
  sample: boolean;
  /** For a stock engine: its servers, those that get an agent here, and the flags that name them. */
  stock: { servers: ServerSettings[]; withAgent: ServerSettings[]; args: Args } | undefined;
  everyPartArgs: Args;
  coordinatorArgs: Args;
}

const BUILT_IN_SERVERS = ['server-1', 'server-2', 'server-3'];
const JOIN_MS = 30_000;

/** Starts parts in stages, and stops the stages in reverse. */
class Stages {
  env: NodeJS.ProcessEnv = {};
  readonly #stages: Supervised[][] = [];
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Gives the parts' addresses, in their order. */
  start(parts: [name: string, args: Args][]): Promise<string[]> {
    this.#signal.throwIfAborted();
    const stage = parts.map(([name, args]) => new Supervised(name, args, this.env));
    this.#stages.push(stage);
    return Promise.all(stage.map((part) => part.start()));
  }

  async stop(): Promise<void> {
    for (const stage of this.#stages.toReversed())
      await Promise.all(stage.map((part) => part.stop()));
  }
}

async function replicasOf(api: Api, cluster: string): Promise<ReplicaView[]> {
  return (await api.listReplicas({ params: { cluster }, query: { limit: limits.pageSize } })).items;
}

/** Waits until each of `ids` has a new incarnation. An agent whose server is down says so itself. */
async function untilJoined(
  api: Api,
  cluster: string,
  ids: string[],
  before: ReplicaView[],
  signal: AbortSignal,
): Promise<void> {
  const old = new Set([null, ...before.map(({ incarnation }) => incarnation)]);
  for (const deadline = performance.now() + JOIN_MS; !signal.aborted; await pause(50, signal)) {
    const joined = (await replicasOf(api, cluster)).filter(
      ({ id, incarnation }) => ids.includes(id) && !old.has(incarnation),
    );
    if (joined.length === ids.length || performance.now() > deadline) return;
  }
}

async function bringUp(plan: UpPlan, stages: Stages, signal: AbortSignal): Promise<void> {
  const { cluster, engine, settings, stock } = plan;
  const dataDir = resolve(plan.dataDir);
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartError(`Cannot use the data folder: ${messageOf(error)}`);
  });
  await lockFolder(dataDir, 0);
  const [port, gatewayPort] = [await claimPort(plan.port), await claimPort(plan.gatewayPort)];
  const metricsPort = (place: number): Promise<number> =>
    claimPort(plan.metricsPort && plan.metricsPort + place);

  if (!process.env.DATABASE_URL) {
    const [url] = await stages.start([['database', ['database', '--data-dir', dataDir]]]);
    stages.env = { DATABASE_URL: url };
  }
  const [url = ''] = await stages.start([
    [
      'coordinator',
      ['coordinator', '--port', port, ...plan.coordinatorArgs, ...plan.everyPartArgs],
    ],
  ]);

  const api = createApi({ urls: [url], actor: 'graphwarden up' });
  const first = await api.getCluster({ params: { cluster } }).then(
    () => false,
    (error: unknown) => isProblem(error, 'not-found'),
  );
  const replicas = stock?.servers.map(({ id, url, gremlinUrl }) => ({ id, url, gremlinUrl }));
  await api.declareCluster({ params: { cluster }, body: { engine, settings, replicas }, signal });
  const before = await replicasOf(api, cluster);

  const member = ['--coordinator', url, '--cluster', cluster, ...plan.everyPartArgs];
  const gateway = [
    'gateway',
    ...member,
    '--engine',
    engine,
    '--id',
    'gateway',
    '--data-dir',
    dataDir,
  ];
  const parts: [string, Args][] = [
    ['gateway', [...gateway, '--port', gatewayPort, '--metrics-port', await metricsPort(0)]],
  ];
  for (const server of stock?.withAgent ?? []) {
    const own = ['--for', server.url, '--port', await metricsPort(parts.length)];
    parts.push([
      `agent of ${server.id}`,
      ['agent', ...member, '--engine', engine, ...(stock?.args ?? []), ...own],
    ]);
  }
  if (!stock) {
    const own = ['--id', 'indexer', '--port', await metricsPort(1)];
    // The embedded database sends no notifications, so there the poll is what a direct write waits for.
    if (!process.env.DATABASE_URL) own.push('--poll', '100ms');
    parts.push(['indexer', ['indexer', '--cluster', cluster, ...plan.everyPartArgs, ...own]]);
  }
  for (const id of stock ? [] : BUILT_IN_SERVERS) {
    const known = before.find((replica) => replica.id === id)?.url;
    parts.push([id, ['server', ...member, '--id', id, '--port', await reclaimPort(known)]]);
  }
  const [gatewayUrl = ''] = await stages.start(parts);
  await untilJoined(
    api,
    cluster,
    stock?.withAgent.map(({ id }) => id) ?? BUILT_IN_SERVERS,
    before,
    signal,
  );

  if (first && plan.sample) {
    await createSample(api, cluster, gatewayUrl, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      say('up', `The sample graph was not made: ${messageOf(error)}`);
    });
  }
  signal.throwIfAborted();
  print(
    `Graphwarden is ${settings.observe ? 'observing' : 'running'} the cluster "${cluster}". Ctrl-C stops it.`,
    `  Dashboard and API  ${url}`,
    `  Gateway            ${gatewayUrl}`,
  );
}

/** Runs every part until `signal` aborts, and then leaves none behind. */
export async function up(plan: UpPlan, signal: AbortSignal): Promise<void> {
  const stages = new Stages(signal);
  const stopped = aborted(signal);
  try {
    await Promise.race([bringUp(plan, stages, signal), stopped]);
    await stopped;
  } finally {
    await stages.stop();
  }
}
