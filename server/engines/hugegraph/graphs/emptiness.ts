// A drop leaves the graph's schema in PD and its vertices and edges in the other servers' caches, all
// under its name. A new graph of that name would show them.
import { z } from 'zod';
import { graphPath } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import { runWhenBound } from '../client/bound-script.ts';
import { isAbsent, isException, isNotListening, succeeds } from '../client/failures.ts';
import { newMarkerName } from '../schema/markers.ts';
import { elementsOf, readSchema, schemaRoute } from '../schema/native-schema.ts';
import { holdsWithin } from '../client/poll.ts';
import { refresh } from '../schema/refresh.ts';
import { graphRoute, SCRIPTS } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';
import { purgeSchema } from '../schema/write-schema.ts';

/** A server expires cache entries every 30 s. */
const EXPIRY_MS = 40_000;

export function reuseRefused(graph: GraphName, reason: string): EngineError {
  return new EngineError(
    'refused',
    `An earlier graph named ${graphPath(graph)} could show through in this one: ${reason}`,
  );
}

/** Deletes the data, and as a rule empties this server's caches. */
async function clear(server: Server, graph: GraphName, signal: AbortSignal): Promise<void> {
  const route = `${graphRoute(graph)}/clear?confirm_message=${encodeURIComponent("I'm sure to delete all data")}`;
  // A server that did not make the graph does all of that, and then fails to register for its tasks.
  await succeeds(
    server.write('DELETE', route, undefined, signal),
    (error) => isRefusal(error) && isException(error, 'NullPointerException'),
  );
}

/**
 * A clear also resets PD's counters of schema ids, while the master keeps the blocks that it has taken. PD
 * would hand those out again, to another server or to this one after a restart, so it takes new ones.
 */
export async function clearOnMaster(
  master: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  await clear(master, graph, signal);
  await runWhenBound(master, SCRIPTS.renewIds, { graph }, signal);
}

/** Leaves a graph that nobody uses yet with no schema and no data on any server, or refuses. */
export async function makeEmpty(
  { self, peers }: Servers,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  if (!peers) {
    throw reuseRefused(
      graph,
      "the other servers' caches cannot be reached. Declare every server, or take another name.",
    );
  }
  const running = await runningPeers(peers, graph, signal);
  await drainCaches(self, running, graph, signal);
  await purgeSchema(self, graph, signal);

  for (const server of [...running, self]) {
    const empty = async (): Promise<boolean> =>
      elementsOf(await readSchema(server, graph, signal)).length === 0;
    if (await empty()) continue;
    const others = [self, ...running].filter((other) => other !== server);
    await refresh(
      { self: server, peers: others },
      graph,
      { expected: null, mayWrite: true },
      signal,
    );
    if (!(await empty()))
      throw reuseRefused(graph, `${server.url} still lists its schema. Take another name.`);
  }
}

/** A server that is down or still starting has no cache. One that does not answer may have. */
async function runningPeers(
  peers: Server[],
  graph: GraphName,
  signal: AbortSignal,
): Promise<Server[]> {
  const running = await Promise.all(
    peers.map(async (peer) => {
      try {
        await peer.started(signal);
        await peer.touch(graphRoute(graph), signal);
        return [peer];
      } catch (error) {
        if (isNotListening(error)) return [];
        if (signal.aborted || !(error instanceof EngineError)) throw error;
        const reason = `the cache of ${peer.url} cannot be emptied (${error.message}).`;
        throw reuseRefused(graph, `${reason} Try again when that server answers or is stopped.`);
      }
    }),
  );
  return running.flat();
}

/**
 * A server sometimes ignores `clear`, and nothing shows what it caches. So each is made to cache a canary,
 * which is newer than anything else there: once it has lost that, by a clear or by age, it has lost all.
 */
async function drainCaches(
  self: Server,
  peers: Server[],
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  const servers = [self, ...peers];
  const canary = await plantCanary(self, graph, signal);
  await Promise.all(servers.map((server) => seesCanary(server, graph, canary, signal)));
  // The master goes last, because a clear also deletes its registration, which its own clear writes again.
  await Promise.all(peers.map((peer) => clear(peer, graph, signal)));
  await clearOnMaster(self, graph, signal);
  await Promise.all(
    servers.map(async (server) => {
      if (
        await holdsWithin(
          EXPIRY_MS,
          signal,
          async () => !(await seesCanary(server, graph, canary, signal)),
        )
      )
        return;
      throw reuseRefused(
        graph,
        `${server.url} keeps it in its cache. Restart that server, or take another name.`,
      );
    }),
  );
}

/** Writes a vertex with an edge to itself, and gives its id. */
async function plantCanary(master: Server, graph: GraphName, signal: AbortSignal): Promise<string> {
  const [vertex, edge] = [newMarkerName(), newMarkerName()];
  const post = (route: string, body: object): Promise<unknown> =>
    master.write('POST', route, body, signal);
  await post(schemaRoute(graph, 'vertexlabels'), { name: vertex, id_strategy: 'CUSTOMIZE_STRING' });
  await post(schemaRoute(graph, 'edgelabels'), {
    name: edge,
    source_label: vertex,
    target_label: vertex,
  });
  await post(`${graphRoute(graph)}/graph/vertices`, { id: vertex, label: vertex, properties: {} });
  const ends = { outV: vertex, outVLabel: vertex, inV: vertex, inVLabel: vertex };
  await post(`${graphRoute(graph)}/graph/edges`, { label: edge, ...ends, properties: {} });
  return vertex;
}

async function seesCanary(
  server: Server,
  graph: GraphName,
  canary: string,
  signal: AbortSignal,
): Promise<boolean> {
  const id = encodeURIComponent(JSON.stringify(canary));
  const route = `${graphRoute(graph)}/graph`;
  const [vertex, { edges }] = await Promise.all([
    succeeds(server.touch(`${route}/vertices/${id}`, signal), isAbsent),
    server.get(
      `${route}/edges?vertex_id=${id}&direction=OUT&limit=1`,
      z.object({ edges: z.array(z.unknown()) }),
      signal,
    ),
  ]);
  return vertex || edges.length > 0;
}
