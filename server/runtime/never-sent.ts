import { codeOf } from './errors.ts';

/** Only making a connection can end in these. */
const CODES: unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
/** Other codes prove nothing by themselves: an open connection can also end in EHOSTUNREACH. */
const SYSTEM_CALLS: unknown[] = ['connect', 'getaddrinfo'];

/** Whether the failure of an HTTP call proves that no server got it, so that even a write may be sent again. */
export function neverSent(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error instanceof AggregateError)
    return error.errors.length > 0 && error.errors.every(neverSent);
  if (CODES.includes(codeOf(error))) return true;
  return 'syscall' in error ? SYSTEM_CALLS.includes(error.syscall) : neverSent(error.cause);
}
