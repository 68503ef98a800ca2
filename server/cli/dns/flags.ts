import { isIP } from 'node:net';
import { z } from 'zod';
import { hostOf } from '../../contract/names.ts';
import { address } from '../options.ts';

const PREFIX = 'dns+';

/** Whether a `--server` stands for every address of a name. */
export function isLookedUp(server: string): boolean {
  return server.startsWith(PREFIX);
}

export const lookedUp = (server: string): string => PREFIX + server;

/** The address without its `dns+`. */
export function plainUrl(server: string): string {
  return isLookedUp(server) ? server.slice(PREFIX.length) : server;
}

/** One server's address, or `dns+http(s)://NAME:PORT`. */
export const serverAddress = z.string().transform((value, context) => {
  const { data: url, error } = address.safeParse(plainUrl(value));
  if (url !== undefined && !(isLookedUp(value) && isIP(hostOf(url))))
    return isLookedUp(value) ? PREFIX + url : url;
  const message = error?.issues[0]?.message ?? `must have a name after ${PREFIX}, not an address`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
});

export const resolverAddress = z.string().refine((value) => {
  const [, v6, v4, port = '53'] = /^(?:\[(.+)\]|([\d.]+))(?::(\d{1,5}))?$/.exec(value) ?? [];
  const known = isIP(value) || isIP(v6 ?? '') === 6 || isIP(v4 ?? '') === 4;
  return known && Number(port) > 0 && Number(port) < 65_536;
}, 'must be an IP address, with a port unless that is 53');
