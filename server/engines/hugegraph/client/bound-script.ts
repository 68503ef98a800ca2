import type { GraphName } from '../../../contract/names.ts';
import { isAbsent, isUnbound, succeeds } from './failures.ts';
import { schemaRoute } from '../schema/native-schema.ts';
import { holdsWithin } from './poll.ts';
import type { Server } from './server.ts';

const BIND_MS = 3000;
const NO_SUCH_KEY = 'graphwarden_absent';

/** Runs a script that writes to PD. False when the server does not bind the graph, as after some restarts. */
export function runWhenBound(
  server: Server,
  script: string,
  subject: { graph: GraphName; bindings?: Record<string, string> },
  signal: AbortSignal,
): Promise<boolean> {
  return holdsWithin(BIND_MS, signal, async () => {
    // This opens the graph, and makes the server reach PD. A reconnection within a script is stopped halfway
    // by the sandbox, after which every call of that server to PD hangs.
    await succeeds(
      server.touch(schemaRoute(subject.graph, 'propertykeys', NO_SUCH_KEY), signal),
      isAbsent,
    );
    return succeeds(server.gremlin(script, subject, signal), isUnbound);
  });
}
