import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { Election } from '../../agent/election.ts';
import { hostOf } from '../../contract/names.ts';
import type { Engine } from '../../engines/descriptor.ts';
import type { ServerSettings } from '../../engines/engine.ts';
import { loadRole } from '../../engines/roles.ts';
import { messageOf, StartError, UsageError } from '../../runtime/errors.ts';
import { lookUp } from '../../runtime/lookup.ts';
import type { InitFlags } from '../commands/init.ts';
import { isLookedUp, lookedUp } from '../dns/flags.ts';
import { currentServers } from '../dns/roster.ts';
import { examine } from '../doctor/examine.ts';
import { STOCK } from '../engines.ts';
import { DEFAULT_USERNAME, readPassword } from '../login-flags.ts';
import { DEFAULT_GREMLIN_PORT } from '../server-flags.ts';
import { print } from '../terminal.ts';

const TIMEOUT_MS = 60_000;

/** A name with several addresses stands for several servers. */
async function widened(server: string, flags: InitFlags, signal: AbortSignal): Promise<string> {
  if (isLookedUp(server)) return server;
  const addresses = await lookUp(hostOf(server), flags.dnsServer ?? [], signal).catch(() => []);
  return addresses.length > 1 ? lookedUp(server) : server;
}

async function identify(
  flags: InitFlags,
  signal: AbortSignal,
): Promise<{ engine: Engine; servers: ServerSettings[] }> {
  const reasons: string[] = [];
  for (const engine of STOCK) {
    const adminOf = await loadRole(engine.name, 'admin');
    const servers = await currentServers({ ...flags, engine: engine.name }, adminOf);
    try {
      await Promise.any(servers.map((server) => adminOf(server).describe(signal)));
      return { engine, servers };
    } catch (error) {
      reasons.push(`As ${engine.title}: ${messageOf((error as AggregateError).errors[0])}`);
    }
  }
  throw new StartError(`No server can be used, so nothing was written. ${reasons.join(' ')}`);
}

function passwordOf({ passwordFile }: InitFlags): object | undefined {
  if (passwordFile !== undefined) return { file: resolve(passwordFile) };
  return readPassword(undefined) === undefined ? undefined : { env: 'GRAPHWARDEN_ENGINE_PASSWORD' };
}

export async function init(given: InitFlags): Promise<void> {
  const { output, cluster, username, dnsServer, gremlinPort: ports } = given;
  if (existsSync(output))
    throw new UsageError(`${output} exists. Remove it, or name another file with --output.`);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const server = await Promise.all(given.server.map((one) => widened(one, given, signal)));
  const { engine, servers } = await identify({ ...given, server }, signal);
  const inDns = server.some(isLookedUp);
  let { master } = given;
  // Under DNS the addresses change, so the file names no master and the agents elect one.
  if (!inDns)
    master ??= await new Election(await loadRole(engine.name, 'admin')).run(servers, signal);
  const report = await examine({ ...given, server, master, engine: engine.name }, TIMEOUT_MS);

  const entryOf = (url: string, place: number): unknown => {
    const gremlinPort = ports[place] ?? ports[0];
    const usual = gremlinPort === DEFAULT_GREMLIN_PORT || !engine.stock?.hasGremlinPort;
    return usual ? url : { url, gremlinPort };
  };
  const form = {
    engine: engine.name,
    servers: server.map(entryOf),
    master,
    dnsServers: inDns && dnsServer?.length ? dnsServer : undefined,
    username: username === DEFAULT_USERNAME ? undefined : username,
    password: passwordOf(given),
  };
  await writeFile(output, stringify({ clusters: { [cluster]: form } }), { flag: 'wx' }).catch(
    (error: unknown) => {
      throw new StartError(`Cannot write ${output}: ${messageOf(error)}`);
    },
  );
  print(
    ...report.lines,
    '',
    `Wrote ${output}, for ${engine.title} on ${servers.map(({ id }) => id).join(', ')}.`,
    'If the cluster has other servers, add them under `servers`.',
    `Start it with: graphwarden up --config ${output}`,
  );
}
