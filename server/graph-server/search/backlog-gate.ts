/**
 * A count is trusted for a millisecond for each so many rows, which keeps counting a small part of the load.
 * The backlog can pass its bound by the writes of that time.
 */
const ROWS_PER_MS = 500;

/**
 * Whether one index's backlog has reached its bound, mostly without counting it. Every queued row draws a
 * token, so the backlog is at most the last count and the tokens drawn since.
 */
export class BacklogGate {
  readonly #max: number;
  #last = { count: 0, token: -Infinity };
  #freshUntil = -Infinity;

  constructor(max: number) {
    this.#max = max;
  }

  /** For a write whose first token is `token`. `count` gives the backlog before it, up to the bound. */
  async isFull(token: number, count: () => Promise<number>): Promise<boolean> {
    if (this.#last.count + Math.abs(token - this.#last.token) < this.#max) return false;
    if (performance.now() >= this.#freshUntil) {
      this.#freshUntil = Infinity;
      try {
        this.#last = { count: await count(), token };
      } finally {
        this.#freshUntil = performance.now() + Math.floor(this.#last.count / ROWS_PER_MS);
      }
    }
    return this.#last.count >= this.#max;
  }
}
