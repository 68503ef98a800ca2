import type { Command } from 'commander';
import { UsageError } from '../runtime/errors.ts';
import { isLookedUp } from './dns/flags.ts';
import { BUILT_IN, STOCK_ENGINES } from './engines.ts';
import { DEFAULT_USERNAME } from './login-flags.ts';
import { isTyped } from './options.ts';
import type { ServerFlags } from './server-flags.ts';

/** The flags that only some engines have a use for, in whichever command takes them. */
const ENGINES_OF: Record<string, readonly string[] | undefined> = {
  server: STOCK_ENGINES,
  dnsServer: STOCK_ENGINES,
  withoutAgent: STOCK_ENGINES,
  username: STOCK_ENGINES,
  passwordFile: STOCK_ENGINES,
  observe: STOCK_ENGINES,
  routeToUnknown: STOCK_ENGINES,
  gremlinPort: ['hugegraph'],
  master: ['hugegraph'],
  markers: ['hugegraph'],
  shieldPort: ['janusgraph'],
  sample: [BUILT_IN],
};

/** Refuses a flag that would have no effect, as whoever typed it expects one. */
export function refuseStrayFlags(command: Command): void {
  const flags = command.opts<Partial<ServerFlags> & { config?: string }>();
  const { engine, server = [] } = flags;
  // A file names each cluster's engine, and has the same rules for its keys.
  if (engine === undefined || flags.config !== undefined) return;
  for (const option of command.options) {
    const name = option.attributeName();
    const engines = ENGINES_OF[name];
    // `--observe` and `--no-observe` share a name.
    const typed =
      isTyped(command, name) && option.negate === (command.getOptionValue(name) === false);
    if (typed && engines && !engines.includes(engine))
      throw new UsageError(
        `${option.long} is for --engine ${engines.join(' or ')}, not ${engine}.`,
      );
  }
  if (isTyped(command, 'dnsServer') && !server.some(isLookedUp))
    throw new UsageError('--dns-server needs a --server that begins with dns+.');
  const hasPassword = (flags.passwordFile ?? process.env.GRAPHWARDEN_ENGINE_PASSWORD) !== undefined;
  if (isTyped(command, 'username') && flags.username !== DEFAULT_USERNAME && !hasPassword)
    throw new UsageError('--username needs --password-file or GRAPHWARDEN_ENGINE_PASSWORD.');
}
