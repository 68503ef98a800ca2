export interface Rate {
  perSecond: number;
  /** How many may come at once after a quiet spell. */
  burst: number;
}

/** A token bucket for each key. Beyond `mostKeys` it forgets the key that has been quiet for longest. */
export class RateLimit {
  readonly #rate: Rate;
  readonly #mostKeys: number;
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(rate: Rate, mostKeys = 10_000) {
    this.#rate = rate;
    this.#mostKeys = mostKeys;
  }

  get size(): number {
    return this.#buckets.size;
  }

  /** Counts one use and gives 0, or gives the whole seconds until one is allowed. */
  take(key: string, now = performance.now()): number {
    const { perSecond, burst } = this.#rate;
    const bucket = this.#buckets.get(key) ?? { left: burst, at: now };
    bucket.left = Math.min(burst, bucket.left + ((now - bucket.at) / 1000) * perSecond);
    bucket.at = now;
    this.#buckets.delete(key);
    this.#buckets.set(key, bucket);
    if (this.#buckets.size > this.#mostKeys) {
      const [oldest = ''] = this.#buckets.keys();
      this.#buckets.delete(oldest);
    }
    if (bucket.left < 1) return Math.ceil((1 - bucket.left) / perSecond);
    bucket.left--;
    return 0;
  }
}
