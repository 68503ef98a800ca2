import { ProblemError } from '../../contract/api/problem.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Replica } from '../../contract/replica.ts';
import { bounds } from '../bounds.ts';

/** A request that may have to wait, whether it came over HTTP or a WebSocket. */
export interface Waiter {
  /** When holding must end. It is set by the first hold, so that holds do not add up. */
  heldUntil: number | undefined;
  readonly gone: boolean;
  /** What it keeps in memory. */
  readonly bytes: number;
  /** Its caller's credentials, as an HTTP header. */
  readonly authorization: string | undefined;
  /** Gives the function that stops the listening. */
  onLeave(listener: () => void): () => void;
}

/** Whether a held request would go to this replica, were it ready. */
export type Awaits = (replica: Replica) => boolean;

/** The requests that are waiting, within bounds of time, count and bytes. */
export class Holds {
  bytes = 0;
  readonly #holdMs: number;
  readonly #stopping: AbortSignal;
  readonly #held = new Map<() => void, { awaits?: Awaits; graphs?: readonly GraphName[] }>();

  constructor(holdMs: number, stopping: AbortSignal) {
    this.#holdMs = holdMs;
    this.#stopping = stopping;
    stopping.addEventListener('abort', () => this.#held.forEach((_, end) => end()));
  }

  get count(): number {
    return this.#held.size;
  }

  countFor(replica: Replica): number {
    let count = 0;
    for (const { awaits } of this.#held.values()) if (awaits?.(replica)) count++;
    return count;
  }

  /** The graphs that requests wait for. */
  wanted(): GraphName[] {
    const all = [...this.#held.values()].flatMap(({ graphs = [] }) => graphs);
    return [...new Map(all.map((graph) => [graphPath(graph), graph])).values()];
  }

  /** How much longer this request may wait. Its time runs from the first call. */
  leftMs(waiter: Waiter): number {
    waiter.heldUntil ??= performance.now() + this.#holdMs;
    if (waiter.gone || this.#stopping.aborted) return 0;
    return Math.max(0, Math.ceil(waiter.heldUntil - performance.now()));
  }

  /** Runs `wait` with a signal that aborts when time is up, the caller leaves or the gateway stops. */
  async hold<T>(
    waiter: Waiter,
    wait: (signal: AbortSignal) => Promise<T>,
    awaits?: Awaits,
    graphs?: readonly GraphName[],
  ): Promise<T> {
    const size = waiter.bytes;
    if (this.count >= bounds.heldRequests || this.bytes + size > bounds.heldBytes) {
      throw new ProblemError(
        'unavailable',
        'The gateway is holding as many requests as it may. Nothing was run: try again.',
      );
    }
    const controller = new AbortController();
    const end = (): void => controller.abort();
    const leftMs = this.leftMs(waiter);
    const timer = setTimeout(end, leftMs);
    if (leftMs === 0) end();
    const forget = waiter.onLeave(end);
    this.#held.set(end, { awaits, graphs });
    this.bytes += size;
    try {
      return await wait(controller.signal);
    } finally {
      clearTimeout(timer);
      forget();
      this.#held.delete(end);
      this.bytes -= size;
    }
  }
}
