import type { GraphName } from '../../contract/names.ts';
import { isUnbound, succeeds } from './failures.ts';
import { holdsWithin } from './poll.ts';
import { graphRoute } from './server.ts';
import type { Server } from './server.ts';

const BIND_MS = 3000;

/** Runs a script, opening the graph if need be. False when the server does not bind it, as after some restarts. */
export async function runWhenBound(
  server: Server,
  script: string,
  subject: { graph: GraphName; bindings?: Record<string, string> },
  signal: AbortSignal,
): Promise<boolean> {
  const ran = (): Promise<boolean> => succeeds(server.gremlin(script, subject, signal), isUnbound);
  if (await ran()) return true;
  await server.touch(graphRoute(subject.graph), signal);
  return holdsWithin(BIND_MS, signal, ran);
}
