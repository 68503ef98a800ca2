import { Roster } from '../../agent/roster.ts';
import type { ServerSettings } from '../../engines/engine.ts';
import { StartError, UsageError } from '../../runtime/errors.ts';
import { createLog } from '../../runtime/log.ts';
import type { Log } from '../../runtime/log.ts';
import { lookUp } from '../../runtime/lookup.ts';
import { isAmong, WITH_MASTER } from '../engines.ts';
import { serverEntries, serverSettings } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { isLookedUp, plainUrl } from './flags.ts';

/** The order of a name's addresses means nothing, so only a listed server can be the master by default. */
function masterOf({ engine, master, server: [first = ''] }: ServerFlags): string | undefined {
  if (!isAmong(WITH_MASTER, engine)) return undefined;
  if (master === undefined && isLookedUp(first)) {
    throw new UsageError(
      'DNS does not say which server is the master. Name it with --master, as in --master http://NAME:8080, where NAME has its address alone.',
    );
  }
  return plainUrl(master ?? first);
}

export function rosterOf(flags: ServerFlags, log: Log): Roster {
  return new Roster({
    entries: serverEntries(flags),
    master: masterOf(flags),
    lookUp: (name, signal) => lookUp(name, flags.dnsServer ?? [], signal),
    log,
  });
}

/** The servers that the flags stand for now, for a command that runs once. */
export async function currentServers(flags: ServerFlags): Promise<ServerSettings[]> {
  if (!flags.server.some(isLookedUp)) return serverSettings(flags);
  const roster = rosterOf(flags, createLog('dns').child({}, { level: 'error' }));
  await roster.refresh(new AbortController().signal);
  if (roster.trouble) throw new StartError(roster.trouble);
  return roster.servers.map((server) => roster.follow(server));
}
