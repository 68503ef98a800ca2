import type { IncomingHttpHeaders } from 'node:http';

const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];
const NOT_FOR_CLIENT = new Set(HOP_BY_HOP);
/** Host and Origin speak of the proxy, which has checked them; it has answered Expect too. */
const NOT_FOR_SERVER = new Set([...HOP_BY_HOP, 'host', 'origin', 'expect', 'content-length']);

function namedHopByHop({ connection }: IncomingHttpHeaders): string[] | undefined {
  if (connection === undefined || connection === 'keep-alive') return undefined;
  return String(connection)
    .toLowerCase()
    .split(',')
    .map((name) => name.trim());
}

/** As names and values in turn. The length is left to whoever sends the body. */
export function headersForServer(headers: IncomingHttpHeaders): string[] {
  const named = namedHopByHop(headers);
  const kept: string[] = [];
  for (const name in headers) {
    const value = headers[name];
    if (value === undefined || NOT_FOR_SERVER.has(name) || named?.includes(name)) continue;
    if (typeof value === 'string') kept.push(name, value);
    else for (const each of value) kept.push(name, each);
  }
  return kept;
}

export function headersForClient(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = namedHopByHop(headers);
  const kept: IncomingHttpHeaders = {};
  for (const name in headers) {
    if (!NOT_FOR_CLIENT.has(name) && !named?.includes(name)) kept[name] = headers[name];
  }
  return kept;
}
