import type { IncomingHttpHeaders } from 'node:http';

/** Nobody can point these at another address, so they need no check. Probes and scrapers call by IP address. */
const FIXED = /^(localhost|\d{1,3}(\.\d{1,3}){3}|\[[\da-f:.]+\])$/;

/**
 * Why a request must be refused, or undefined. The Host check stops DNS rebinding, and the Origin
 * check stops other sites' pages from using a browser that can reach this port.
 */
export function guardRequest(
  headers: IncomingHttpHeaders,
  allowedHosts: readonly string[],
): string | undefined {
  const host = (headers.host ?? '').toLowerCase();
  const name = host.replace(/:\d+$/, '');
  if (!FIXED.test(name) && !allowedHosts.includes(name)) {
    return `The Host "${name}" is not allowed. Use an IP address, or name it with --allow-host.`;
  }
  const origin = headers.origin?.toLowerCase();
  if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
    return `The Origin "${origin}" is not allowed: only this server's own pages may call it.`;
  }
  return undefined;
}
