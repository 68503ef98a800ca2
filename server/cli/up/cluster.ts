import type { Api } from '../../client/api.ts';
import { limits } from '../../contract/limits.ts';
import { isProblem } from '../../contract/problem.ts';
import type { ReplicaView } from '../../contract/views.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import { GATEWAY, partsOf } from './parts.ts';
import type { Site } from './parts.ts';
import type { ClusterPlan } from './plan.ts';
import { claimPort, reclaimPort } from './ports.ts';
import { createSample } from './sample.ts';
import type { Launch, Stages } from './stages.ts';
import { say } from './supervisor.ts';

const JOIN_MS = 30_000;

export interface Surroundings {
  site: Site;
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
  { site, api, stages, several }: Surroundings,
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

  const parts = partsOf(plan, site);
  const launches: Launch[] = [];
  for (const { name, args, ports, env } of parts) {
    const launch = { name: several ? `${name} (${cluster})` : name, args: [...args], env };
    for (const [flag, wish] of Object.entries(ports)) {
      const port =
        typeof wish === 'number'
          ? await claimPort(wish)
          : await reclaimPort(before.find(({ id }) => id === wish.ofReplica)?.url);
      launch.args.push(flag, port);
    }
    launches.push(launch);
  }
  const urls = await stages.start(launches);
  const awaited = parts.flatMap(({ replica }) => replica ?? []);
  await untilJoined(api, cluster, awaited, before, signal);

  if (first && plan.sample) {
    const gatewayUrl = urls[parts.findIndex(({ name }) => name === GATEWAY)] ?? '';
    await createSample(api, cluster, gatewayUrl, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      say('up', `The sample graph was not made: ${messageOf(error)}`);
    });
  }
  return parts.flatMap(({ shownAs }, place) =>
    shownAs ? [[several ? `${shownAs} of ${cluster}` : shownAs, urls[place] ?? '']] : [],
  );
}
