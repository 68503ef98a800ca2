import type { IncomingHttpHeaders } from 'node:http';
import { headersForClient } from '../runtime/proxy-headers.ts';

/** Names the replica that gave an answer. */
export const REPLICA_HEADER = 'x-graphwarden-replica';

export function headersForCaller(
  headers: IncomingHttpHeaders,
  replica: string,
): IncomingHttpHeaders {
  const kept = headersForClient(headers);
  kept[REPLICA_HEADER] = replica;
  return kept;
}
