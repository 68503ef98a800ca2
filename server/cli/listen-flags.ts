import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { Option } from 'commander';
import type { Command } from 'commander';
import { z } from 'zod';
import { UsageError } from '../runtime/errors.ts';
import { LOOPBACK_HOST } from '../runtime/listen.ts';
import type { ListenSettings } from '../runtime/listen.ts';
import { address, allowHostOption, checkedBy, withOptions } from './options.ts';
import { metricsToken } from './token-flags.ts';

/** The flags of every part that listens. Each part adds its own `--port`. */
export interface ListenFlags {
  port: number;
  host: string;
  advertise?: string;
  allowHost: string[];
  tlsCert?: string;
  tlsKey?: string;
}

const bindable = z
  .string()
  .transform((host) => (host === 'localhost' ? LOOPBACK_HOST : host.replace(/^\[(.*)\]$/, '$1')))
  .refine((host) => isIP(host) !== 0, 'must be an IP address, as in 0.0.0.0');

const reachable = z
  .string()
  .toLowerCase()
  .refine(
    (given) => isIP(given) !== 0 || /^[\w.-]+$/.test(given) || address.safeParse(given).success,
    'must be a host name, an IP address, or http(s)://host:port',
  )
  .transform((given) => given.replace(/\/$/, ''));

export function listenOptions(): Option[] {
  return [
    new Option('--host <address>', 'the IP address to listen on')
      .argParser(checkedBy(bindable))
      .default(LOOPBACK_HOST),
    new Option(
      '--advertise <address>',
      'the host or URL at which others reach it (default: where it listens)',
    ).argParser(checkedBy(reachable)),
    allowHostOption(),
    new Option('--tls-cert <file>', 'a certificate chain in PEM, to serve HTTPS'),
    new Option('--tls-key <file>', "the certificate's private key in PEM"),
  ];
}

export function withListenOptions(command: Command): Command {
  return withOptions(command, listenOptions());
}

export function listenSettings(flags: ListenFlags): ListenSettings {
  const { port, host, advertise, tlsCert: cert, tlsKey: key } = flags;
  if ((cert === undefined) !== (key === undefined))
    throw new UsageError('Give --tls-cert and --tls-key together.');
  const advertised = advertise?.includes('://') ? new URL(advertise).hostname : advertise;
  return {
    port,
    host,
    advertise,
    allowedHosts: [...flags.allowHost, ...(advertised ? [advertised] : [])],
    tls: cert === undefined || key === undefined ? undefined : { cert, key },
    metricsToken: metricsToken(),
  };
}

/** The same flags again, but for `--port`, for a part that `up` starts. */
export function listenArgs(flags: Omit<ListenFlags, 'port'>): string[] {
  const { host, advertise, tlsCert, tlsKey } = flags;
  return [
    ...['--host', host],
    ...(advertise ? ['--advertise', advertise] : []),
    ...flags.allowHost.flatMap((name) => ['--allow-host', name]),
    ...(tlsCert ? ['--tls-cert', resolve(tlsCert)] : []),
    ...(tlsKey ? ['--tls-key', resolve(tlsKey)] : []),
  ];
}
