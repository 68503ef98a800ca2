import { limits } from '../../contract/limits.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Caller } from './gate.ts';

/** Bounds the calls that each token has waiting. A rate alone would let minutes' worth pile up. */
export class Waits {
  readonly #open = new Map<string, number>();

  /** Runs a call, if it does not wait or its token has room. Callers with no stored token count as one agent. */
  async run<T>({ grant }: Caller, query: unknown, call: () => Promise<T>): Promise<T> {
    const { timeout, wait } = (query ?? {}) as { timeout?: string; wait?: string };
    if (timeout === undefined || wait === 'none') return call();
    const key = grant?.token?.id ?? '';
    const isPerson = grant?.token && grant.role !== 'agent';
    const most = limits.waitsPerToken * (isPerson ? 1 : limits.agentRateFactor);
    const open = this.#open.get(key) ?? 0;
    if (open >= most) {
      const detail = `This caller has ${open} calls waiting. Let some end first.`;
      throw new ProblemError('rate-limited', detail, { retryAfter: 1 });
    }
    this.#open.set(key, open + 1);
    try {
      return await call();
    } finally {
      const left = (this.#open.get(key) ?? 1) - 1;
      if (left) this.#open.set(key, left);
      else this.#open.delete(key);
    }
  }
}
