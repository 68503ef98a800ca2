import { once } from 'node:events';
import { createServer } from 'node:http';
import type { RequestListener, Server, ServerOptions } from 'node:http';
import { Server as TlsServer } from 'node:https';
import { BlockList, isIP, isIPv6 } from 'node:net';
import type { AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';
import { codeOf, messageOf, StartError } from './errors.ts';
import { oneAtATime } from './pipelining.ts';
import { createTlsServer } from './tls.ts';
import type { TlsFiles } from './tls.ts';

export interface ListenSettings {
  /** 0 takes any free port. */
  port: number;
  /** The IP address to bind. */
  host: string;
  /** Where others reach the part, if not where it binds: a host, or a whole URL. */
  advertise?: string | undefined;
  /** Host names, in lower case, that requests may use besides localhost and IP addresses. */
  allowedHosts: readonly string[];
  tls?: TlsFiles | undefined;
  /** A bearer secret that opens `/metrics`. */
  metricsToken?: string | undefined;
}

/** A part that is running. It stops when the signal that it was started with aborts. */
export interface Running {
  url: string;
  stopped: Promise<void>;
}

export const LOOPBACK_HOST = '127.0.0.1';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  return isIP(host) !== 0 && LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

export function isEveryAddress(host: string): boolean {
  return /^[0.:]+$/.test(host);
}

/**
 * For a part that has no way to check its callers: call it before listening. `remedy` is a sentence that
 * says how to give it one.
 */
export function requireLoopback({ host }: Pick<ListenSettings, 'host'>, remedy: string): void {
  if (isLoopback(host)) return;
  throw new StartError(
    `Refusing to listen on ${host}, beyond loopback, where anyone could call without credentials. ${remedy}`,
  );
}

/** An HTTP server, or an HTTPS one when the settings name a certificate. */
export function createListener(
  { tls }: Pick<ListenSettings, 'tls'>,
  options: ServerOptions,
  handle: RequestListener,
): Server {
  const listener = oneAtATime(handle);
  return tls ? createTlsServer(tls, options, listener) : createServer(options, listener);
}

function ownAddress(): string {
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const outer = all.filter(({ internal, scopeid }) => !internal && !scopeid);
  return (outer.find(({ family }) => family === 'IPv4') ?? outer[0])?.address ?? LOOPBACK_HOST;
}

/** Listens, and gives the address at which others reach the server. */
export async function listen(
  server: Server,
  { port, host, advertise }: Pick<ListenSettings, 'port' | 'host' | 'advertise'>,
): Promise<string> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new StartError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is already in use. Stop what holds it, or choose another port.`
        : `Cannot listen on port ${port}: ${messageOf(error)}`,
    );
  }
  if (advertise?.includes('://')) return advertise;
  const name = advertise ?? (isEveryAddress(host) ? ownAddress() : host);
  const scheme = server instanceof TlsServer ? 'https' : 'http';
  return `${scheme}://${isIPv6(name) ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`;
}

/** Stops listening, gives open requests `graceMs` to end, and then cuts them. */
export async function closeServer(server: Server, graceMs: number): Promise<void> {
  const cut = setTimeout(() => server.closeAllConnections(), graceMs);
  const sweep = setInterval(() => server.closeIdleConnections(), 25);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(cut);
  clearInterval(sweep);
}
