import type { IncomingHttpHeaders } from 'node:http';
import { hopByHop } from '../runtime/proxy-headers.ts';
import type { Head } from './wire/answer-reader.ts';
import { NOT_IN_HEADER } from './wire/call.ts';

/** Names the replica that gave an answer. */
export const REPLICA_HEADER = 'x-graphwarden-replica';

/** As names and values in turn. `replaced` take the place of the replica's own. */
export function headersForCaller(
  { headers, connection }: Head,
  replica: string,
  replaced?: Readonly<Record<string, string>>,
): string[] {
  const dropped = hopByHop(connection);
  const kept = [REPLICA_HEADER, replica];
  for (const name in replaced) kept.push(name, replaced[name] ?? '');
  for (let at = 0; at < headers.length; at += 2) {
    const name = headers[at] ?? '';
    if (dropped.has(name) || name === REPLICA_HEADER) continue;
    if (!replaced || !Object.hasOwn(replaced, name)) kept.push(name, headers[at + 1] ?? '');
  }
  return kept;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Throws for a name or a value that no answer may hold. */
export function checkHeaders(headers: readonly string[]): void {
  for (let at = 0; at < headers.length; at += 2) {
    if (!TOKEN.test(headers[at] ?? '') || NOT_IN_HEADER.test(headers[at + 1] ?? ''))
      throw new Error('a header is not valid');
  }
}

/** A header that is repeated becomes a list. */
export function byName(headers: string[]): IncomingHttpHeaders {
  const named = new Map<string, string | string[]>();
  for (let at = 0; at < headers.length; at += 2) {
    const [name = '', value = ''] = headers.slice(at, at + 2);
    const earlier = named.get(name);
    named.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return Object.fromEntries(named);
}
