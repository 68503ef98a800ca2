import { z } from 'zod';
import { script } from '../client/script.ts';
import type { Servers } from '../client/servers.ts';
import { requireTested } from '../client/version.ts';

const TURN_ON = script('log/turn-on');

export async function turnLogOn(
  servers: Servers,
  graph: string,
  signal: AbortSignal,
): Promise<void> {
  for (const { server, version } of await servers.live()) {
    requireTested(version ?? 'an unknown version', 'Turning the log on');
    await server.run(TURN_ON, { graph }, z.null(), { signal, writes: true });
  }
}
