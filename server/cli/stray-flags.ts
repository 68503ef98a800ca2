import type { Command } from 'commander';
import type { Engine } from '../engines/descriptor.ts';
import { ENGINES } from '../engines/list.ts';
import { UsageError } from '../runtime/errors.ts';
import { isLookedUp } from './dns/flags.ts';
import { isAmong, namesOf, STOCK, WITH_GREMLIN_PORT, WITH_MASTER, WITH_SHIELD } from './engines.ts';
import { DEFAULT_USERNAME } from './login-flags.ts';
import { isTyped } from './options.ts';
import type { ServerFlags } from './server-flags.ts';

/** The flags that only some engines have a use for, in whichever command takes them. */
const ENGINES_OF: Record<string, readonly Engine[] | undefined> = {
  server: STOCK,
  dnsServer: STOCK,
  withoutAgent: STOCK,
  username: STOCK,
  passwordFile: STOCK,
  observe: STOCK,
  routeToUnknown: STOCK,
  gremlinPort: WITH_GREMLIN_PORT,
  master: WITH_MASTER,
  shieldPort: WITH_SHIELD,
  sample: ENGINES.filter(({ stock }) => !stock),
  ...Object.fromEntries(
    ENGINES.flatMap((engine) => Object.keys(engine.settings).map((name) => [name, [engine]])),
  ),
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
    if (typed && engines && !isAmong(engines, engine))
      throw new UsageError(
        `${option.long} is for --engine ${namesOf(engines).join(' or ')}, not ${engine}.`,
      );
  }
  if (isTyped(command, 'dnsServer') && !server.some(isLookedUp))
    throw new UsageError('--dns-server needs a --server that begins with dns+.');
  const hasPassword = (flags.passwordFile ?? process.env.GRAPHWARDEN_ENGINE_PASSWORD) !== undefined;
  if (isTyped(command, 'username') && flags.username !== DEFAULT_USERNAME && !hasPassword)
    throw new UsageError('--username needs --password-file or GRAPHWARDEN_ENGINE_PASSWORD.');
}
