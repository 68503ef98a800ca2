import { Option } from 'commander';
import { hostOf, idOfServer } from '../contract/names.ts';
import type { ServerSettings } from '../engines/engine.ts';
import { UsageError } from '../runtime/errors.ts';
import { isLookedUp, plainUrl, resolverAddress, serverAddress } from './dns/flags.ts';
import { isAmong, titlesOf, WITH_GREMLIN_PORT, WITH_MASTER } from './engines.ts';
import { loginOptions, readPassword } from './login-flags.ts';
import type { LoginFlags } from './login-flags.ts';
import { checkedBy, listOption, wholeNumber } from './options.ts';

export const DEFAULT_GREMLIN_PORT = 8182;

/** The flags that name the servers of a stock engine. */
export interface ServerFlags extends LoginFlags {
  engine: string;
  server: string[];
  gremlinPort: number[];
  master?: string;
  dnsServer?: string[];
  /** From a configuration file, and never a flag. Null is none, whatever the environment holds. */
  password?: string | null;
}

export function serverOptions(): Option[] {
  return [
    listOption(
      '--server <url>',
      "a stock server's address, or dns+http://NAME:PORT for every address of NAME; repeat it for each",
      serverAddress,
    ),
    listOption(
      '--dns-server <address>',
      "a resolver for dns+ names, in place of the system's",
      resolverAddress,
    ),
    listOption(
      '--gremlin-port <port>',
      `${titlesOf(WITH_GREMLIN_PORT)}'s Gremlin port on every server, or on each in the order of --server`,
      wholeNumber(1, 65_535),
      [DEFAULT_GREMLIN_PORT],
    ),
    new Option(
      '--master <url>',
      `the address of ${titlesOf(WITH_MASTER)}'s master (default: the first server; under dns+, the one that says so)`,
    ).argParser(checkedBy(serverAddress)),
    ...loginOptions(),
  ];
}

/** One for each `--server`. One with a `dnsName` is the pattern for every address of that name. */
export function serverEntries(flags: ServerFlags): ServerSettings[] {
  const { server: urls, gremlinPort: ports, master = urls[0], username } = flags;
  if (!urls.length)
    throw new UsageError('Name each server with --server, as in --server http://127.0.0.1:8080.');
  if (ports.length !== 1 && ports.length !== urls.length) {
    throw new UsageError(
      `Give --gremlin-port once, or once for each of the ${urls.length} servers.`,
    );
  }
  const { password = readPassword(flags.passwordFile) ?? null } = flags;
  const servers = urls.map((given, place) => {
    const url = plainUrl(given);
    const gremlin = new URL(url);
    if (isAmong(WITH_GREMLIN_PORT, flags.engine)) gremlin.port = String(ports[place] ?? ports[0]);
    const credentials = password === null ? null : { username, password };
    const found = isLookedUp(given) ? { dnsName: hostOf(url) } : {};
    const gremlinUrl = gremlin.origin;
    return {
      id: idOfServer(url),
      url,
      gremlinUrl,
      master: given === master,
      credentials,
      ...found,
    };
  });
  if (new Set(servers.map(({ id }) => id)).size < servers.length) {
    throw new UsageError('A server is named twice with --server.');
  }
  // Proofs sent to one server's Gremlin port would otherwise pass for another's.
  const shares = (server: ServerSettings): boolean =>
    servers.some((other) => other !== server && other.gremlinUrl === server.gremlinUrl);
  // Servers on one host cannot all have the usual port, and can do without one.
  if (
    servers.some(
      (server) => shares(server) && !server.gremlinUrl.endsWith(`:${DEFAULT_GREMLIN_PORT}`),
    )
  ) {
    throw new UsageError(
      'Servers on one host cannot share a Gremlin port. Give --gremlin-port for each server.',
    );
  }
  return servers.map((server) => (shares(server) ? { ...server, gremlinUrl: null } : server));
}

/** The servers that are listed. Those of a `dns+` name are known only once it is looked up. */
export function serverSettings(flags: ServerFlags): ServerSettings[] {
  const servers = serverEntries(flags);
  if (servers.some(({ dnsName }) => dnsName)) return servers.filter(({ dnsName }) => !dnsName);
  // One server named alone may well have others beside it, so its peers stay unknown.
  if (servers.length === 1) return servers;
  return servers.map((server) => ({
    ...server,
    peers: servers.filter((other) => other !== server),
  }));
}
