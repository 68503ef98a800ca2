import type { Api } from '../../client/api.ts';
import { limits } from '../../contract/limits.ts';
import { isProblem } from '../../contract/api/problem.ts';
import type { ReplicaView } from '../../contract/state/views.ts';
import { messageOf } from '../../runtime/errors.ts';
import { LOOPBACK_HOST } from '../../runtime/listen.ts';
import { pause } from '../../runtime/pause.ts';
import { listenArgs } from '../listen-flags.ts';
import { localAddress } from './local-address.ts';
import type { OwnTokens } from './own-tokens.ts';
import { gapsOf, GATEWAY, partsOf } from './parts.ts';
import type { Site } from './parts.ts';
import type { ClusterPlan, UpPlan } from './plan.ts';
import type { Ports } from './ports.ts';
import { createSample } from './sample.ts';
import type { Launch, Stages } from './stages.ts';
import { say } from './supervisor.ts';

const JOIN_MS = 30_000;

export interface Surroundings {
  site: Omit<Site, 'token'>;
  listen: UpPlan['listen'];
  tokens: OwnTokens;
  ports: Ports;
  api: Api;
  stages: Stages;
  /** Whether there are other clusters, from whose parts the log must tell these. */
  several: boolean;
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

/** Declares the cluster and starts its parts. Gives the addresses that its users need. */
export async function bringUpCluster(
  plan: ClusterPlan,
  { site, listen, tokens, ports, api, stages, several }: Surroundings,
  signal: AbortSignal,
): Promise<[label: string, url: string][]> {
  const { name: cluster, engine, settings, stock } = plan;
  const first = await api.getCluster({ params: { cluster } }).then(
    () => false,
    (error: unknown) => isProblem(error, 'not-found'),
  );
  const replicas = stock?.servers.map(({ id, url, gremlinUrl }) => ({ id, url, gremlinUrl }));
  await api.declareCluster({ params: { cluster }, body: { engine, settings, replicas }, signal });
  const before = await replicasOf(api, cluster);

  const who = (name: string): string => (several ? `${name} (${cluster})` : name);
  for (const gap of gapsOf(plan)) say(who('up'), gap);
  const parts = partsOf(plan, { ...site, token: tokens.envOf(cluster) });
  const launches: Launch[] = [];
  let gatewayPort = 0;
  for (const part of parts) {
    const args = [...part.args, ...(part.exposed ? listenArgs(listen) : [])];
    for (const [flag, wish] of Object.entries(part.ports)) {
      const port =
        typeof wish === 'number'
          ? await ports.claim(wish, part.exposed ? listen.host : LOOPBACK_HOST)
          : await ports.reclaim(before.find(({ id }) => id === wish.ofReplica)?.url);
      args.push(flag, port);
      if (part.name === GATEWAY && flag === '--port') gatewayPort = port;
    }
    const stage = part.name === GATEWAY ? 'gateways' : 'members';
    launches.push({ name: who(part.name), stage, args, env: part.env, drainMs: part.drainMs });
  }
  const urls = await stages.start(launches);
  const awaited = parts.flatMap(({ replica }) => replica ?? []);
  await untilJoined(api, cluster, awaited, before, signal);

  if (first && plan.sample) {
    const door = { gatewayUrl: await localAddress(listen, gatewayPort), token: tokens.operator };
    await createSample(api, cluster, door, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      say(who('up'), `The sample graph was not made: ${messageOf(error)}`);
    });
  }
  return parts.flatMap(({ shownAs }, place) =>
    shownAs ? [[several ? `${shownAs} of ${cluster}` : shownAs, urls[place] ?? '']] : [],
  );
}
