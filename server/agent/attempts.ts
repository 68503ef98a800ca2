import { backoffMs } from '../runtime/backoff.ts';

const RETRY = { firstMs: 250, maxMs: 15_000 };

/** The failures of one task. Any event wakes a graph, so the task itself must keep to its backoff. */
export class Attempts {
  failures = 0;
  #subject = '';
  #failingSince = 0;
  #retryAt = 0;

  /** Names what is being tried, and starts afresh if that is new. Says whether it was. */
  aimAt(...subject: unknown[]): boolean {
    const next = subject.join();
    if (next === this.#subject) return false;
    this.#subject = next;
    this.succeed();
    return true;
  }

  /** How long until the next try is due. */
  get waitMs(): number {
    return Math.max(0, Math.ceil(this.#retryAt - performance.now()));
  }

  get failingMs(): number {
    return this.failures ? performance.now() - this.#failingSince : 0;
  }

  /** Counts a failure, and gives the wait before the next try. */
  fail(): number {
    if (!this.failures++) this.#failingSince = performance.now();
    const ms = backoffMs(RETRY, this.failures);
    this.#retryAt = performance.now() + ms;
    return ms;
  }

  succeed(): void {
    this.failures = 0;
    this.#retryAt = 0;
  }
}
