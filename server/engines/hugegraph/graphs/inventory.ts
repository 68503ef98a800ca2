import { z } from 'zod';
import { graphName, spaceName } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import { isRefusal } from '../../engine.ts';
import { ErrorAnswer, isAbsent, succeeds } from '../client/failures.ts';
import { graphRoute } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';

const PEER_PATIENCE_MS = 2000;

export async function spacesOf(server: Server, signal: AbortSignal): Promise<string[]> {
  const { graphSpaces } = await server.get(
    '/graphspaces',
    z.object({ graphSpaces: z.array(z.string()) }),
    signal,
  );
  return graphSpaces.filter((space) => spaceName.safeParse(space).success);
}

/** A server lists only the graph spaces that it made or that existed at its start, but serves them all. */
export async function allSpaces({ self, peers }: Servers, signal: AbortSignal): Promise<string[]> {
  const [own, others] = await Promise.all([
    spacesOf(self, signal),
    Promise.allSettled(
      (peers ?? []).map((peer) =>
        withDeadline(PEER_PATIENCE_MS, signal, (deadline) => spacesOf(peer, deadline)),
      ),
    ),
  ]);
  return [
    ...new Set([
      ...own,
      ...others.flatMap((other) => (other.status === 'fulfilled' ? other.value : [])),
    ]),
  ];
}

/**
 * The graphs that PD holds in a graph space, or null if it has no such space. The server that is asked
 * opens every one of them, and refuses the whole list if it cannot: the next server is then asked.
 */
async function storedGraphs(
  servers: Server[],
  space: string,
  signal: AbortSignal,
): Promise<string[] | null> {
  const [server, ...others] = servers;
  if (!server) throw new TypeError('No server to ask.');
  try {
    await server.started(signal);
    const route = `/graphspaces/${encodeURIComponent(space)}/graphs`;
    return (await server.get(route, z.object({ graphs: z.array(z.string()) }), signal)).graphs;
  } catch (error) {
    if (isAbsent(error)) return null;
    if (!isRefusal(error) || others.length === 0) throw error;
    return storedGraphs(others, space, signal);
  }
}

export async function isStored(
  { self, peers }: Servers,
  graph: GraphName,
  signal: AbortSignal,
): Promise<boolean> {
  const names = await storedGraphs([self, ...(peers ?? [])], graph.space, signal);
  return names?.includes(graph.name) ?? false;
}

/** The graphs that a server has open, wherever they came from. This route opens none. */
export async function openGraphs(server: Server, signal: AbortSignal): Promise<GraphName[]> {
  const backends = await server.get('/metrics/backend', z.record(z.string(), z.unknown()), signal);
  return Object.keys(backends).flatMap((key) => {
    const [, space, name] = /^([^-]+)-(.+)$/.exec(key) ?? [];
    return space && name && graphName.safeParse(name).success ? [{ space, name }] : [];
  });
}

/** Only a graph from a local file has a configuration to show; for any other the answer is 415. */
export function isFromLocalFile(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<boolean> {
  return succeeds(
    server.touch(`${graphRoute(graph)}/conf`, signal),
    (error) => isAbsent(error) || (error instanceof ErrorAnswer && error.status === 415),
  );
}

/** Opens the graph from PD if the server lacks it, and says whether the server now has it. */
export function opens(server: Server, graph: GraphName, signal: AbortSignal): Promise<boolean> {
  return succeeds(server.touch(graphRoute(graph), signal), isAbsent);
}

/** The open graphs that are not among `stored`: from a local file, or dropped without this server hearing. */
export async function unstoredGraphs(
  server: Server,
  open: GraphName[],
  stored: GraphName[],
  signal: AbortSignal,
): Promise<{ local: GraphName[]; dropped: GraphName[] }> {
  const known = new Set(stored.map(graphRoute));
  const found = { local: [] as GraphName[], dropped: [] as GraphName[] };
  for (const graph of open.filter((graph) => !known.has(graphRoute(graph)))) {
    found[(await isFromLocalFile(server, graph, signal)) ? 'local' : 'dropped'].push(graph);
  }
  return found;
}

export async function storedIn(
  servers: Server[],
  candidates: string[],
  signal: AbortSignal,
): Promise<{ spaces: string[]; graphs: GraphName[] }> {
  const found = { spaces: [] as string[], graphs: [] as GraphName[] };
  for (const space of candidates) {
    const names = await storedGraphs(servers, space, signal);
    if (!names) continue;
    found.spaces.push(space);
    found.graphs.push(...names.map((name) => ({ space, name })));
  }
  return found;
}
