import { z } from 'zod';
import type { DeadInstance } from './contract.ts';
import { asMessage } from '../../../contract/names.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { pause } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { claimantOf, endedRuns, isProvenDead, whyAlive } from './claims.ts';
import type { Claimants, Claims, Registered } from './claims.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Peers } from '../client/peers.ts';

/** A server that waits for a closed instance notices within two of its 5 s reads of the management log. */
const NOTICE_MS = 12_000;
const POLL_MS = 1000;
const STUCK_SHOWN = 10;

const registries = z.array(
  z.object({
    graph: z.string(),
    instances: z.array(z.object({ id: z.string(), openedAt: z.number() })),
    installed: z.array(z.string()),
  }),
);
type Registries = z.infer<typeof registries>;

/** Without `graphs` it reads every open graph, and does not look for INSTALLED indexes. */
const readRegistries = scriptCall<{ graphs: string[] | null }, Registries>(
  ['instances/registry', 'instances/instances'],
  registries,
  { deadlineMs: 60_000 },
);
const readClaims = scriptCall<null, Omit<Claims, 'url'>>(
  ['instances/process', 'instances/claims'],
  z.object({
    prefix: z.string(),
    startedAt: z.number(),
    now: z.number(),
    bound: z.array(z.object({ graph: z.string(), id: z.string() })),
  }),
  { deadlineMs: 15_000 },
);
const forceClose = scriptCall<{ graph: string; instances: Registered[] }, string[]>(
  ['instances/registry', 'instances/close-instances'],
  z.array(z.string()),
  { writes: true },
);
const register = scriptCall<{ graph: string; index: string | null; here: boolean }, null>(
  ['instances/registry', 'builds/find', 'instances/orphans', 'instances/register-again'],
  z.null(),
  { writes: true },
);

/** A registration sets REGISTERED whenever it ends, even over ENABLED or DISABLED. Null stands for all indexes. */
export async function callOffRegistrations(
  peers: Peers,
  graph: string,
  index: string | null,
  signal: AbortSignal,
): Promise<void> {
  await peers.onEachRunning(
    (server) => register(server, { graph, index, here: false }, signal),
    signal,
  );
}

/** Begins the registration of an INSTALLED index anew. */
export async function registerAgain(
  peers: Peers,
  graph: string,
  index: string | null,
  signal: AbortSignal,
): Promise<void> {
  await callOffRegistrations(peers, graph, index, signal);
  await register(peers.self, { graph, index, here: true }, signal);
}

function flatten(found: Registries): Registered[] {
  return found.flatMap(({ graph, instances }) => instances.map((one) => ({ graph, ...one })));
}

const graphsOf = (instances: { graph: string }[]): string[] => [
  ...new Set(instances.map(({ graph }) => graph)),
];

/** Take it after reading the instances, so that one which opens meanwhile is not taken for dead. */
async function askClaimants(peers: Peers, signal: AbortSignal): Promise<Claimants> {
  const { answers, complete } = await peers.onEachRunning(async (server) => {
    try {
      return { ...(await readClaims(server, null, signal)), url: server.url };
    } catch (error) {
      const words = `${server.url} runs, and did not say which instances are its own: ${messageOf(error)}`;
      throw new EngineError('unavailable', words, { cause: error });
    }
  }, signal);
  const ended = peers
    .replicas()
    .flatMap(({ bootId, formerBoots = [] }) => endedRuns([bootId ?? '', ...formerBoots]));
  return { servers: answers, complete, ended };
}

export async function findDead(peers: Peers, signal: AbortSignal): Promise<DeadInstance[]> {
  const registered = flatten(await readRegistries(peers.self, { graphs: null }, signal));
  const claimants = await askClaimants(peers, signal);
  const suspects = registered.filter((one) => whyAlive(one, claimants) === undefined);
  if (suspects.length === 0) return [];
  // A server that stopped cleanly between the two looks has taken its instances with it.
  const again = await readRegistries(
    peers.self,
    { graphs: graphsOf(suspects).sort().slice(0, 200) },
    signal,
  );
  const short = (name: string): string => asMessage(name.slice(0, 300));
  return again
    .toSorted((a, b) => b.installed.length - a.installed.length || (a.graph < b.graph ? -1 : 1))
    .flatMap(({ graph, instances, installed }) =>
      suspects
        .filter((one) => one.graph === graph)
        .filter((one) =>
          instances.some(({ id, openedAt }) => id === one.id && openedAt === one.openedAt),
        )
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map(({ id, openedAt }) => ({
          id: short(id),
          graph: short(graph),
          openedAt: new Date(openedAt).toISOString(),
          proven: isProvenDead({ graph, id, openedAt }, claimants),
          stuckIndexes: installed.toSorted().slice(0, STUCK_SHOWN).map(short),
        })),
    );
}

/** Closes the instances in every graph that has them open, or none if one may be alive. */
export async function closeInstances(
  peers: Peers,
  ids: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const { self } = peers;
  const asked = flatten(await readRegistries(self, { graphs: null }, signal)).filter(({ id }) =>
    ids.includes(id),
  );
  if (asked.length === 0) return [];
  const claimants = await askClaimants(peers, signal);
  const [reason] = asked.flatMap((one) => whyAlive(one, claimants) ?? []);
  if (reason) throw new EngineError('refused', `${reason} Nothing was closed.`);

  const closed: string[] = [];
  let graphs = graphsOf(asked);
  for (const graph of graphs) {
    const instances = asked.filter((one) => one.graph === graph);
    closed.push(...(await forceClose(self, { graph, instances }, signal)));
  }
  // Not at once: a registration that ends after another would take an index back from ENABLED.
  for (const until = performance.now() + NOTICE_MS; ; await pause(POLL_MS, signal)) {
    const found = await readRegistries(self, { graphs }, signal);
    graphs = graphsOf(found.filter(({ installed }) => installed.length > 0));
    if (graphs.length === 0 || performance.now() > until) break;
  }
  for (const graph of graphs) await registerAgain(peers, graph, null, signal);
  return [...new Set(closed)];
}

/** A graph's instances that no running server claims. */
export async function strangersIn(
  peers: Peers,
  graph: string,
  signal: AbortSignal,
): Promise<{ id: string; proven: boolean }[]> {
  const registered = flatten(await readRegistries(peers.self, { graphs: [graph] }, signal));
  const claimants = await askClaimants(peers, signal);
  return registered.flatMap((one) =>
    claimantOf(one, claimants) ? [] : { id: one.id, proven: isProvenDead(one, claimants) },
  );
}

/** Refuses a drop while something that cannot be made to close the graph may have it open. */
export async function requireNoStrangers(
  peers: Peers,
  graph: string,
  signal: AbortSignal,
): Promise<void> {
  const ids = (await strangersIn(peers, graph, signal)).flatMap(({ id, proven }) =>
    proven ? [] : id,
  );
  if (ids.length === 0) return;
  throw new EngineError(
    'refused',
    `${graph} has open instances that no running server claims: ${ids.join(', ')}. Stop the programs that hold them. If those are dead, close them with "graphwarden instance close".`,
  );
}
