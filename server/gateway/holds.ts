import { ProblemError } from '../contract/problem.ts';
import { bounds } from './bounds.ts';
import type { Caller } from './caller.ts';

/** The requests that are waiting, within bounds of time, count and bytes. */
export class Holds {
  bytes = 0;
  readonly #holdMs: number;
  readonly #stopping: AbortSignal;
  readonly #held = new Set<() => void>();

  constructor(holdMs: number, stopping: AbortSignal) {
    this.#holdMs = holdMs;
    this.#stopping = stopping;
    stopping.addEventListener('abort', () => this.#held.forEach((end) => end()));
  }

  get count(): number {
    return this.#held.size;
  }

  /** How much longer this request may wait. Its time runs from the first call. */
  leftMs(caller: Caller): number {
    caller.heldUntil ??= performance.now() + this.#holdMs;
    if (caller.gone || this.#stopping.aborted) return 0;
    return Math.max(0, Math.ceil(caller.heldUntil - performance.now()));
  }

  /** Runs `wait` with a signal that aborts when time is up, the caller leaves or the gateway stops. */
  async hold<T>(caller: Caller, wait: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const size = caller.body?.length ?? 0;
    if (this.count >= bounds.heldRequests || this.bytes + size > bounds.heldBytes) {
      throw new ProblemError(
        'unavailable',
        'The gateway is holding as many requests as it may. Nothing was run: try again.',
      );
    }
    const controller = new AbortController();
    const end = (): void => controller.abort();
    const leftMs = this.leftMs(caller);
    const timer = setTimeout(end, leftMs);
    if (leftMs === 0) end();
    caller.response.on('close', end);
    this.#held.add(end);
    this.bytes += size;
    try {
      return await wait(controller.signal);
    } finally {
      clearTimeout(timer);
      caller.response.off('close', end);
      this.#held.delete(end);
      this.bytes -= size;
    }
  }
}
