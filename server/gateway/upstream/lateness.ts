/** An answer is late when it takes this many times the quickest other replica's mean, and a little more. */
const LATE_FACTOR = 3;
const LATE_MARGIN_MS = 5;
/** Fewer may be no more than heavy requests. */
const LATE_IN_A_ROW = 4;
const NEW_ANSWERS_WEIGHT = 1 / 16;
const MOST_HANDICAP = 100;
const LEAST_REST_MS = 250;
/** Also how long a mean is believed without a new answer. */
const MOST_REST_MS = 10_000;

/**
 * Tells whether one port of a replica answers much later than its peers. A count of open requests cannot
 * show that under a light load, when each replica mostly has none.
 */
export class Lateness {
  #meanMs = 0;
  #heardAt = -Infinity;
  #lateInARow = 0;
  #lateSince = 0;
  #handicap = 1;
  #restsUntil = 0;

  /** How many times its load counts. It lapses, so that a replica that has recovered is found out. */
  handicap(now: number): number {
    return now < this.#restsUntil ? this.#handicap : 1;
  }

  /** Notes the time of a good answer: errors can be quick for the wrong reason. `peers` may hold this one. */
  note(ms: number, now: number, peers: () => Iterable<Lateness>): void {
    const fresh = now - this.#heardAt < MOST_REST_MS;
    this.#meanMs = fresh ? this.#meanMs + (ms - this.#meanMs) * NEW_ANSWERS_WEIGHT : ms;
    this.#heardAt = now;
    const usualMs = ms > LATE_MARGIN_MS ? this.#quickestOf(peers(), now) : Infinity;
    if (ms <= usualMs * LATE_FACTOR + LATE_MARGIN_MS) {
      this.#lateInARow = this.#restsUntil = 0;
      return;
    }
    if (++this.#lateInARow === 1) this.#lateSince = now;
    if (this.#lateInARow < LATE_IN_A_ROW) return;
    this.#handicap = Math.min(ms / usualMs, MOST_HANDICAP);
    // It rests for as long as it has been late, so the trials that callers pay for grow rare.
    this.#restsUntil = now + Math.min(Math.max(now - this.#lateSince, LEAST_REST_MS), MOST_REST_MS);
  }

  #quickestOf(peers: Iterable<Lateness>, now: number): number {
    let quickestMs = Infinity;
    for (const peer of peers) {
      if (peer !== this && now - peer.#heardAt < MOST_REST_MS)
        quickestMs = Math.min(quickestMs, peer.#meanMs);
    }
    return quickestMs;
  }
}
