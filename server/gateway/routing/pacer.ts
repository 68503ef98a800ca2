/** Spaces calls to a steady rate, after a burst of one second's worth. */
export class Pacer {
  readonly #gapMs: number;
  readonly #mostWaitMs: number;
  #nextAt = -Infinity;

  constructor(perSecond: number, mostWaitMs: number) {
    this.#gapMs = 1000 / perSecond;
    this.#mostWaitMs = mostWaitMs;
  }

  /** Books a call and says how long it must wait. It books none that would wait too long. */
  book(now: number): number | undefined {
    const at = Math.max(this.#nextAt, now - 1000 + this.#gapMs);
    if (at - now > this.#mostWaitMs) return undefined;
    this.#nextAt = at + this.#gapMs;
    return Math.max(0, at - now);
  }
}
