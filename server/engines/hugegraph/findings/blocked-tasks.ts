import type { Finding } from '../../../contract/finding.ts';
import { holdsWithin } from '../client/poll.ts';
import type { Server } from '../client/server.ts';
import { SCRIPTS } from '../scripts/scripts.ts';

/** A closing gives up on the task threads after 30 s, which may free them. */
const FOR_GOOD_MS = 35_000;

/** `before` is what the last check found, which needs no waiting for. */
export async function blockedTasks(
  server: Server,
  before: Finding[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const free = async (): Promise<boolean> =>
    (await server.gremlin.run(SCRIPTS.tasksBlocked, {}, signal)) !== true;
  if (await holdsWithin(before.length ? 0 : FOR_GOOD_MS, signal, free)) return [];
  return [
    {
      kind: 'tasksBlocked',
      severity: 'warning',
      summary: `The task threads of ${server.url} are blocked, so its jobs and index builds may never run.`,
      detail: 'Two graphs were closed at once, and each thread waits for another.',
      advice: 'Drain the server, restart it and undrain it, unless its agent does so.',
      graph: null,
    },
  ];
}
