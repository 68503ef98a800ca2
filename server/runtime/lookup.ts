import { lookup, Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';
import { codeOf } from './errors.ts';
import { unlessAborted, withDeadline } from './pause.ts';

const LOOKUP_MS = 3000;

async function askSystem(name: string): Promise<string[]> {
  const all = await lookup(name, { all: true });
  const family = all.some((one) => one.family === 4) ? 4 : 6;
  return all.filter((one) => one.family === family).map(({ address }) => address);
}

/** A resolver is made for each lookup, as it would keep an answer for as long as its TTL. */
async function ask(servers: readonly string[], name: string): Promise<string[]> {
  const resolver = new Resolver({ timeout: 1000, tries: 2 });
  resolver.setServers(servers);
  try {
    return await resolver.resolve4(name);
  } catch (error) {
    if (codeOf(error) !== 'ENODATA') throw error;
    return resolver.resolve6(name);
  }
}

/**
 * The addresses of a name, from `servers` or else from the system's resolver. IPv6 counts only where there
 * is no IPv4, so that a host with both is found once.
 */
export function lookUp(
  name: string,
  servers: readonly string[],
  signal: AbortSignal,
): Promise<string[]> {
  if (isIP(name)) return Promise.resolve([name]);
  return withDeadline(LOOKUP_MS, signal, (within) =>
    unlessAborted(servers.length ? ask(servers, name) : askSystem(name), within),
  );
}
