import type { GraphName } from '../../../contract/names.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import { NeedsRestart } from '../../engine.ts';
import { graphRoute } from '../client/server.ts';
import type { Server } from '../client/server.ts';

/** The server tries such reads again for 38 s, or until a lost store is back. */
const READS_MS = 2000;
/** Enough ids that each store has one. */
const SOME_IDS = Array.from({ length: 16 }, (_, n) => `ids=%22graphwarden-${n}%22`).join('&');

/** Reads of several ids have a connection of their own to each store. */
export function readSeveral(server: Server, graph: GraphName, signal: AbortSignal): Promise<void> {
  return withDeadline(READS_MS, signal, (deadline) =>
    server.touch(`${graphRoute(graph)}/traversers/vertices?${SOME_IDS}`, deadline),
  );
}

export function scan(server: Server, graph: GraphName, signal: AbortSignal): Promise<void> {
  return server.touch(`${graphRoute(graph)}/graph/vertices?limit=1`, signal);
}

/** For a server with a broken connection, which does no harm if it is to a PD or a store that is no longer used. */
export async function requireReads(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  try {
    await readSeveral(server, graph, signal);
    await withDeadline(READS_MS, signal, async (deadline) => {
      await scan(server, graph, deadline);
      await server.touch(
        `${graphRoute(graph)}/traversers/vertices?ids=%22graphwarden%22`,
        deadline,
      );
    });
  } catch {
    throw new NeedsRestart(
      "HugeGraph's sandbox has broken a connection to PD or a store, which a script had to open. Only a restart of this server mends it.",
    );
  }
}
