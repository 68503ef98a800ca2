import type { IncomingHttpHeaders } from 'node:http';

const HOP_BY_HOP = new Set([
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);
/** Host and Origin speak of the proxy, which has checked them; it has answered Expect too. */
const NOT_FOR_SERVER = new Set(['host', 'origin', 'expect', 'content-length']);

/** The headers that a proxy does not pass on, in a message with this `Connection` header. */
function hopByHop(connection: string | string[] | undefined): ReadonlySet<string> {
  if (connection === undefined || connection === 'keep-alive' || connection === 'Keep-Alive')
    return HOP_BY_HOP;
  const named = String(connection).toLowerCase().split(',');
  return new Set([...HOP_BY_HOP, ...named.map((name) => name.trim())]);
}

/** As names and values in turn. The length is left to whoever sends the body. */
export function headersForServer(headers: IncomingHttpHeaders): string[] {
  const dropped = hopByHop(headers.connection);
  const kept: string[] = [];
  for (const name in headers) {
    const value = headers[name];
    if (value === undefined || NOT_FOR_SERVER.has(name) || dropped.has(name)) continue;
    if (typeof value === 'string') kept.push(name, value);
    else for (const each of value) kept.push(name, each);
  }
  return kept;
}

export function headersForClient(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const dropped = hopByHop(headers.connection);
  const kept: IncomingHttpHeaders = {};
  for (const name in headers) {
    if (!dropped.has(name)) kept[name] = headers[name];
  }
  return kept;
}
