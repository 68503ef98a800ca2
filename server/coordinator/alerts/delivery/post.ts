import { request } from 'undici';
import type { Dispatcher } from 'undici';
import { codeOf } from '../../../runtime/errors.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import type { Destination } from './destinations.ts';

const DEADLINE_MS = 10_000;
const RETRY_AFTER_LIMIT_MS = 5 * 60_000;

export interface Failure {
  /** Never the error's own words or the answer's body, as either may quote the address. */
  reason: string;
  retryAfterMs: number;
}

/** Gives undefined when the destination took the body. */
export function post(
  { url, authorization }: Destination,
  body: unknown,
  dispatcher: Dispatcher,
  stopping: AbortSignal,
): Promise<Failure | undefined> {
  return withDeadline(DEADLINE_MS, stopping, async (signal) => {
    try {
      const answer = await request(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'graphwarden', authorization },
        body: JSON.stringify(body),
        dispatcher,
        signal,
      });
      // The status is the whole answer, so a body that breaks off changes nothing.
      await answer.body.dump().catch(() => undefined);
      const { statusCode: status } = answer;
      if (status < 300) return undefined;
      return {
        reason: `it answered ${status}${status < 400 ? ', and redirects are not followed' : ''}`,
        retryAfterMs: Math.min(
          Number(answer.headers['retry-after']) * 1000 || 0,
          RETRY_AFTER_LIMIT_MS,
        ),
      };
    } catch (error) {
      const code = codeOf(error);
      const reason = signal.aborted
        ? `it gave no answer within ${DEADLINE_MS / 1000} s`
        : `the call failed${typeof code === 'string' ? ` with ${code}` : ''}`;
      return { reason, retryAfterMs: 0 };
    }
  });
}
