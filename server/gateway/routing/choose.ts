import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Replica } from '../../contract/replica.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { provedReady } from '../../contract/state/status.ts';
import { engineNamed } from '../../engines/list.ts';
import type { Need } from '../../engines/protocol.ts';

/** What the gateway itself has seen of the replicas' addresses. */
export interface LocalView {
  reachable(this: void, address: string): boolean;
  /** Only comparable with the load of another address. */
  load(address: string): number;
  /** See `Assurance`. */
  blind?: boolean;
}

export interface Choice {
  replica: Replica;
  address: string;
}

/** Lower is better. A replica is used only while none of a better rank can be. */
const KNOWN_GOOD = 0;
const CROSSED = 1;
const LAST_KNOWN_GOOD = 2;

export function addressOf(replica: Replica, port: Need['port']): string | null {
  if (port === 'rest') return replica.url;
  return replica.capabilities?.gremlinPort === false ? null : replica.gremlinUrl;
}

function wasReady(
  state: ClusterState,
  graph: Graph,
  { id, incarnation: current }: Replica,
  incarnation = current,
): boolean {
  return provedReady(graph, state.bindingsOf(graph).get(id), incarnation);
}

function rankOf(
  state: ClusterState,
  replica: Replica,
  graphs: Graph[],
  need: Need,
): number | undefined {
  if (replica.draining || replica.presence === 'down') return undefined;
  if (need.provisioner && !replica.capabilities?.provisions) return undefined;
  if (replica.presence === 'declared') {
    return state.cluster?.settings.routeToUnknown ? KNOWN_GOOD : undefined;
  }
  if (!graphs.every((graph) => wasReady(state, graph, replica))) {
    // An agent that has just started has yet to prove what its predecessor did, on a server that has not changed.
    const once = (graph: Graph): boolean =>
      wasReady(state, graph, replica) || wasReady(state, graph, replica, replica.predecessor);
    return replica.predecessor && graphs.every(once) ? LAST_KNOWN_GOOD : undefined;
  }
  if (replica.presence === 'silent') return LAST_KNOWN_GOOD;
  // Such a server's answers to scripts may have to be withheld.
  const crossed =
    (need.port === 'gremlin' || 'translation' in need) &&
    replica.findings.some(({ kind }) => kind === 'answersCrossed');
  return crossed ? CROSSED : KNOWN_GOOD;
}

/** The replicas that may take a request now, all of the best rank that there is. */
export function candidates(
  state: ClusterState,
  need: Need,
  usable: (address: string) => boolean,
): Choice[] {
  const graphs: Graph[] = [];
  for (const name of need.graphs) {
    const graph = state.graphNamed(name);
    if (graph?.phase !== 'published') return [];
    graphs.push(graph);
  }
  let best = Infinity;
  let choices: Choice[] = [];
  for (const replica of state.replicaList()) {
    const address = addressOf(replica, need.port);
    const rank = rankOf(state, replica, graphs, need);
    if (address === null || rank === undefined || rank > best || !usable(address)) continue;
    if (rank < best) choices = [];
    best = rank;
    choices.push({ replica, address });
  }
  return choices;
}

/** Whether a session may go on using these graphs on the replica that it began on. */
export function keepsSession(
  state: ClusterState,
  id: string,
  names: readonly GraphName[],
): boolean {
  const replica = state.replicas.get(id);
  return names.every((name) => {
    const graph = state.graphNamed(name);
    if (graph?.phase !== 'published') return false;
    // Nothing is known against a replica that has no agent, or has been forgotten.
    return !replica || replica.presence === 'declared' || wasReady(state, graph, replica);
  });
}

/** FNV-1a with MurmurHash3's finish. Gateways of different versions must agree on it. */
function weight(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function lowest(
  choices: Choice[],
  first: number,
  cost: (choice: Choice) => number,
): Choice | undefined {
  let best: Choice | undefined;
  let bestCost = Infinity;
  for (let step = 0; step < choices.length; step++) {
    const choice = choices[(first + step) % choices.length];
    const itsCost = choice ? cost(choice) : Infinity;
    if (itsCost >= bestCost) continue;
    best = choice;
    bestCost = itsCost;
  }
  return best;
}

/** The graph whose one replica must take the request, if any. */
function pinnedBy(state: ClusterState, { graphs }: Need, choices: Choice[]): GraphName | undefined {
  const { settings, engine = '' } = state.cluster ?? {};
  const unknown =
    settings?.routeToUnknown && choices.some(({ replica }) => replica.presence === 'declared');
  if (settings?.routing === 'pinned' || (unknown && engineNamed(engine)?.stock?.pinsUnknown))
    return graphs[0];
  return graphs.find((name) => {
    const graph = state.graphNamed(name);
    return graph && choices.some(({ replica }) => state.bindingsOf(graph).get(replica.id)?.pinned);
  });
}

/** Where a request goes. `tiebreak` says where to start among replicas that are equally loaded. */
export function choose(
  state: ClusterState,
  need: Need,
  view: LocalView,
  tiebreak: number,
): Choice | undefined {
  const choices = candidates(state, need, view.reachable);
  const graph = pinnedBy(state, need, choices);
  const isAsked = ({ replica }: Choice): boolean => (need.replica ?? replica.id) === replica.id;
  if (graph) {
    const pinned = lowest(choices, 0, ({ replica }) => weight(`${graphPath(graph)} ${replica.id}`));
    return pinned && isAsked(pinned) ? pinned : undefined;
  }
  if (need.replica !== undefined) return choices.find(isAsked);
  // With no news of schema changes, only the replica that runs them is sure to be fresh.
  const fresh = view.blind && choices.find(({ replica }) => replica.capabilities?.provisions);
  return fresh || lowest(choices, tiebreak, ({ address }) => view.load(address));
}

/** Why `choose` finds nothing, for the caller who is refused. */
export function obstacle(state: ClusterState, need: Need): string {
  if (!state.cluster) return 'The gateway has not yet heard of its cluster from a coordinator.';
  for (const name of need.graphs) {
    const graph = state.graphNamed(name);
    if (!graph) return `The gateway could not learn whether the graph ${graphPath(name)} exists.`;
    if (candidates(state, { graphs: [name], provisioner: false, port: 'rest' }, () => true).length)
      continue;
    return `No replica is ready for the graph ${graphPath(name)}, which is ${state.statusOf(graph).state}.`;
  }
  if (need.replica !== undefined)
    return 'The replica that was asked for gets no such requests now: it is not ready, or the graph is pinned to another.';
  if (candidates(state, need, () => true).length) {
    return 'No replica that could take this request is accepting connections.';
  }
  if (need.provisioner) return 'The replica that runs changes and tasks (the master) is not ready.';
  return need.port === 'gremlin'
    ? 'No ready replica has a Gremlin port that can be reached. `graphwarden doctor` says how to open it.'
    : 'No replica is ready.';
}
