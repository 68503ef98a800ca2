import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import { graphPath } from '../../../contract/names.ts';
import { pause, withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { holdsWithin } from '../client/poll.ts';
import { graphRoute } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { openGraphs } from './inventory.ts';
import { mark, runOnPd } from './tuning.ts';

/** A server whose watch works closes a graph well within this. */
const WATCH_MS = 5000;
const CLOSING_MS = 500;

const tasks = z.object({ tasks: z.array(z.unknown()) });

async function openAgain(server: Server, graph: GraphName, signal: AbortSignal): Promise<void> {
  await server.started(signal);
  // One that is deaf never closes it, and one that is busy may have opened it again already.
  await holdsWithin(WATCH_MS, signal, async () =>
    (await openGraphs(server, signal)).every((open) => graphPath(open) !== graphPath(graph)),
  );
  // It is taken off that list first, and then closed. An open in between fails, or is given what is being closed.
  await pause(CLOSING_MS, signal);
  await server.touch(graphRoute(graph), signal);
}

/**
 * A server binds a graph in Gremlin only as it opens it, and only PD can make it close one. That reaches every
 * server at once, so the others are asked to open it again too.
 */
export async function reopen(
  { self, peers }: Servers,
  graph: GraphRef,
  onClosed: () => void,
  signal: AbortSignal,
): Promise<void> {
  await mark(self, graph, signal);
  const running = await self
    .get(`${graphRoute(graph)}/tasks?status=running&limit=1`, tasks, signal)
    .catch(() => undefined);
  if (running?.tasks.length)
    throw new EngineError(
      'unavailable',
      'The graph must be opened again to be bound, which waits for its running tasks.',
    );
  await Promise.allSettled(
    (peers ?? []).map((peer) =>
      withDeadline(WATCH_MS, signal, (deadline) =>
        peer.gremlin.run(SCRIPTS.disown, { graph }, deadline),
      ),
    ),
  );
  await runOnPd(self, SCRIPTS.close, graph, signal);
  onClosed();
  // A peer that misses this is bound by its own agent.
  for (const peer of peers ?? [])
    withDeadline(2 * WATCH_MS, signal, (deadline) => openAgain(peer, graph, deadline)).catch(
      () => undefined,
    );
  await openAgain(self, graph, signal);
}
