import { isProblem, ProblemError } from '../contract/api/problem.ts';
import type { Repeat } from '../contract/api/route.ts';
import { messageOf } from '../runtime/errors.ts';
import { neverSent } from '../runtime/never-sent.ts';
import { pause, withDeadline } from '../runtime/pause.ts';
import { addressOf } from './address.ts';

/** A call that is open for longer has its coordinator asked, this often, whether it is still there. */
const PROBE_MS = 2000;

export interface Call {
  repeat: Repeat | undefined;
  /** For all tries together. */
  deadlineMs: number;
  /** The time after which the call's own wait is used up, so that it is not tried again. */
  waitMs: number;
  signal: AbortSignal | undefined;
  /** Makes one try. A coordinator's refusal is a `ProblemError`. */
  send(url: string, spentMs: number, signal: AbortSignal): Promise<unknown>;
}

function provablyNotRun(error: unknown): boolean {
  return isProblem(error) ? error.problem.notRun === true : neverSent(error);
}

/** Resolves when the coordinator is frozen, cut off or not ready, or when `signal` aborts. */
async function untilUnwell(url: string, signal: AbortSignal): Promise<void> {
  for (let well = true; well;) {
    await pause(PROBE_MS, signal);
    if (signal.aborted) return;
    well = await withDeadline(PROBE_MS, signal, async (within) => {
      const response = await fetch(addressOf(url, '/readyz'), { signal: within });
      await response.text();
      return response.status < 500;
    }).catch(() => false);
  }
}

/** Sends calls to the coordinator that last worked, and to the others when that is safe. */
export class Failover {
  readonly #urls: readonly string[];
  #preferred = 0;

  constructor(urls: readonly string[]) {
    this.#urls = urls;
  }

  async run(call: Call): Promise<unknown> {
    const count = this.#urls.length;
    const [first, began] = [this.#preferred, performance.now()];
    let answered: ProblemError | undefined;
    let mayHaveRun: ProblemError | undefined;
    // The first address is tried twice: it may have closed an idle connection, or be a load balancer.
    for (let tries = 0; ; tries++) {
      const place = (first + tries) % count;
      const url = this.#urls[place] ?? '';
      const mayLeave = call.repeat !== undefined && tries < count - 1;
      try {
        const spentMs = tries ? performance.now() - began : 0;
        const answer = await this.#try(call, url, spentMs, mayLeave);
        if (tries) this.#preferred = place;
        return answer;
      } catch (error) {
        call.signal?.throwIfAborted();
        if (isProblem(error) && !isProblem(error, 'unavailable')) {
          const ownDoing = isProblem(error, 'conflict', 'not-found', 'generation-changed');
          throw (call.repeat === 'guarded' && ownDoing && mayHaveRun) || error;
        }
        if (this.#preferred === place) this.#preferred = (place + 1) % count;
        const notRun = provablyNotRun(error);
        const failure = isProblem(error)
          ? (answered = error)
          : new ProblemError(
              'unavailable',
              `The coordinator at ${url} did not answer: ${messageOf(error)}`,
            );
        if (!notRun) mayHaveRun = failure;
        if (!notRun && call.repeat === undefined) throw failure;
        const late = performance.now() - began >= Math.min(call.waitMs, call.deadlineMs - 5);
        if (tries < count && !late) continue;
        throw (answered?.problem.notRun ? mayHaveRun : undefined) ?? answered ?? failure;
      }
    }
  }

  #try(call: Call, url: string, spentMs: number, mayLeave: boolean): Promise<unknown> {
    const leftMs = Math.ceil(call.deadlineMs - spentMs);
    if (!mayLeave)
      return withDeadline(leftMs, call.signal, (signal) => call.send(url, spentMs, signal));
    return withDeadline(leftMs, call.signal, (signal) => {
      const open = new AbortController();
      signal.addEventListener('abort', () => open.abort(signal.reason));
      void untilUnwell(url, open.signal).then(() => open.abort(new Error('it is not ready')));
      return call.send(url, spentMs, open.signal).finally(() => open.abort());
    });
  }
}
