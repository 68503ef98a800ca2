import { readFileSync } from 'node:fs';
import { Option } from 'commander';
import type { ServerSettings } from '../engines/engine.ts';
import { messageOf, StartError } from '../runtime/errors.ts';
import { address, checkedBy, listOption, wholeNumber } from './options.ts';

/** The flags that name the servers of a stock engine. */
export interface ServerFlags {
  server: string[];
  gremlinPort: number[];
  master?: string;
  username: string;
  passwordFile?: string;
}

export function serverOptions(): Option[] {
  return [
    listOption('--server <url>', "a stock server's REST address; repeat it for each", address),
    listOption(
      '--gremlin-port <port>',
      'the Gremlin port of every server, or of each in the order of --server',
      wholeNumber(1, 65_535),
      [8182],
    ),
    new Option('--master <url>', "the master's REST address (default: the first server)").argParser(
      checkedBy(address),
    ),
    new Option('--username <name>', "the engine's administrator")
      .default('admin')
      .env('GRAPHWARDEN_ENGINE_USERNAME'),
    new Option(
      '--password-file <file>',
      'holds the password, unless GRAPHWARDEN_ENGINE_PASSWORD does',
    ),
  ];
}

function readPassword(file: string | undefined): string | undefined {
  if (file === undefined) return process.env.GRAPHWARDEN_ENGINE_PASSWORD;
  try {
    return readFileSync(file, 'utf8').replace(/^\uFEFF|\r?\n$/g, '');
  } catch (error) {
    throw new StartError(`Cannot read --password-file: ${messageOf(error)}`);
  }
}

/** A stock server is known by its address. */
function idOf(url: string): string {
  return new URL(url).host.replace(/^\[/, 'ipv6-').replace(']', '');
}

export function serverSettings(flags: ServerFlags): ServerSettings[] {
  const { server: urls, gremlinPort: ports, master = urls[0], username } = flags;
  if (!urls.length)
    throw new StartError('Name each server with --server, as in --server http://127.0.0.1:8080.');
  if (ports.length !== 1 && ports.length !== urls.length) {
    throw new StartError(
      `Give --gremlin-port once, or once for each of the ${urls.length} servers.`,
    );
  }
  const password = readPassword(flags.passwordFile);
  const servers = urls.map((url, place) => {
    const gremlin = new URL(url);
    gremlin.port = String(ports[place] ?? ports[0]);
    const credentials = password === undefined ? null : { username, password };
    return { id: idOf(url), url, gremlinUrl: gremlin.origin, master: url === master, credentials };
  });
  if (new Set(servers.map(({ id }) => id)).size < servers.length) {
    throw new StartError('A server is named twice with --server.');
  }
  // Proofs sent to one server's Gremlin port would otherwise pass for another's.
  if (new Set(servers.map(({ gremlinUrl }) => gremlinUrl)).size < servers.length) {
    throw new StartError(
      'Servers on one host cannot share a Gremlin port. Give --gremlin-port for each server.',
    );
  }
  // One server named alone may well have others beside it, so its peers stay unknown.
  if (servers.length === 1) return servers;
  return servers.map((server) => ({
    ...server,
    peers: servers.filter((other) => other !== server),
  }));
}
