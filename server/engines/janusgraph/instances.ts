import { z } from 'zod';
import { messageOf } from '../../runtime/errors.ts';
import { EngineError } from '../engine.ts';
import { operation } from './operation.ts';
import type { Roster } from './roster.ts';

const registry = z.object({
  graph: z.string(),
  instances: z.array(z.object({ id: z.string(), openedAt: z.number() })),
  installed: z.array(z.string()),
});
const claims = z.object({
  prefix: z.string(),
  startedAt: z.number(),
  bound: z.array(z.object({ graph: z.string(), id: z.string() })),
});
export type Claims = z.infer<typeof claims> & { url: string };

export interface Registered {
  graph: string;
  id: string;
  openedAt: number;
}

/** Without `graphs` it reads every open graph, and does not look for INSTALLED indexes. */
export const readRegistries = operation<{ graphs: string[] | null }, z.infer<typeof registry>[]>(
  ['registry', 'instances'],
  z.array(registry),
);
const readClaims = operation<null, z.infer<typeof claims>>(['claims'], claims, {
  deadlineMs: 15_000,
});

export function flatten(registries: z.infer<typeof registry>[]): Registered[] {
  return registries.flatMap(({ graph, instances }) => instances.map((one) => ({ graph, ...one })));
}

/**
 * The server that has an instance open. Besides those that it binds it has those that it is opening or has
 * evicted, which start with its prefix. So do those of its last run in a container, but they are older than it.
 */
export function claimantOf(
  { graph, id, openedAt }: Registered,
  servers: Claims[],
): Claims | undefined {
  return servers.find(
    ({ prefix, startedAt, bound }) =>
      (id.startsWith(prefix) && openedAt >= startedAt) ||
      bound.some((one) => one.graph === graph && one.id === id),
  );
}

/** Ask after reading the instances, so that one which opens meanwhile is not taken for a stranger's. */
export function gatherClaims(roster: Roster, signal: AbortSignal): Promise<Claims[]> {
  return roster.onEachRunning(async (server) => {
    try {
      return { ...(await readClaims(server, null, signal)), url: server.url };
    } catch (error) {
      const words = `${server.url} runs, and did not say which instances are its own: ${messageOf(error)}`;
      throw new EngineError('unavailable', words, { cause: error });
    }
  }, signal);
}

/** Refuses a drop while something that cannot be made to close the graph may have it open. */
export async function requireNoStrangers(
  roster: Roster,
  graph: string,
  signal: AbortSignal,
): Promise<void> {
  const registered = flatten(await readRegistries(roster.self, { graphs: [graph] }, signal));
  const servers = await gatherClaims(roster, signal);
  const ids = registered.filter((one) => !claimantOf(one, servers)).map(({ id }) => id);
  if (ids.length === 0) return;
  throw new EngineError(
    'refused',
    `${graph} has open instances that no running server claims: ${ids.join(', ')}. Stop the programs that hold them. If those are dead, close them with "graphwarden instance close".`,
  );
}
