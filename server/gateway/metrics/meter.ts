import type { Rates } from '../../contract/traffic.ts';

const WINDOW_SECONDS = 5;

/** Counts requests by the second, and gives their rate over the last few whole seconds. */
export class Meter {
  readonly #slots = Array.from({ length: WINDOW_SECONDS + 1 }, () => ({
    second: -1,
    requests: 0,
    errors: 0,
  }));

  count(failed: boolean, now = performance.now()): void {
    const second = Math.floor(now / 1000);
    const slot = this.#slots[second % this.#slots.length];
    if (!slot) return;
    if (slot.second !== second) Object.assign(slot, { second, requests: 0, errors: 0 });
    slot.requests++;
    if (failed) slot.errors++;
  }

  rates(now = performance.now()): Rates {
    const current = Math.floor(now / 1000);
    let [requests, errors] = [0, 0];
    for (const slot of this.#slots) {
      if (slot.second === current || slot.second < current - WINDOW_SECONDS) continue;
      requests += slot.requests;
      errors += slot.errors;
    }
    return {
      requestsPerSecond: requests / WINDOW_SECONDS,
      errorsPerSecond: errors / WINDOW_SECONDS,
    };
  }
}
