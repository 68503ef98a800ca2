import { Election } from '../../agent/election.ts';
import { Roster } from '../../agent/roster.ts';
import type { RosterOptions } from '../../agent/roster.ts';
import type { Admin, ServerSettings } from '../../engines/engine.ts';
import { StartError } from '../../runtime/errors.ts';
import { createLog } from '../../runtime/log.ts';
import type { Log } from '../../runtime/log.ts';
import { lookUp } from '../../runtime/lookup.ts';
import { isAmong, WITH_MASTER } from '../engines.ts';
import { serverEntries, serverSettings } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { isLookedUp, plainUrl } from './flags.ts';

type AdminOf = (server: ServerSettings) => Admin;

/** The order of a name's addresses means nothing, so only a listed server can be the master by default. */
function masterOf(
  { engine, master, server: [first = ''] }: ServerFlags,
  adminOf: AdminOf,
): Pick<RosterOptions, 'master' | 'election'> {
  if (!isAmong(WITH_MASTER, engine)) return { master: undefined };
  return master === undefined && isLookedUp(first)
    ? { master, election: new Election(adminOf) }
    : { master: plainUrl(master ?? first) };
}

export function rosterOf(flags: ServerFlags, adminOf: AdminOf, log: Log): Roster {
  return new Roster({
    entries: serverEntries(flags),
    ...masterOf(flags, adminOf),
    lookUp: (name, signal) => lookUp(name, flags.dnsServer ?? [], signal),
    log,
  });
}

/** The servers that the flags stand for now, for a command that runs once. */
export async function currentServers(
  flags: ServerFlags,
  adminOf: AdminOf,
): Promise<ServerSettings[]> {
  if (!flags.server.some(isLookedUp)) return serverSettings(flags);
  const roster = rosterOf(flags, adminOf, createLog('dns').child({}, { level: 'error' }));
  await roster.refresh(new AbortController().signal);
  if (roster.trouble) throw new StartError(roster.trouble);
  return roster.servers.map((server) => roster.follow(server));
}
