/** Wakes whoever waits for something to change. Waiters look at the state; a ring carries nothing. */
export class Bell {
  readonly #waiters = new Set<() => void>();

  ring(): void {
    for (const wake of [...this.#waiters]) wake();
  }

  /** Resolves at the next ring, after `ms`, or when `signal` aborts. */
  wait(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#waiters.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }

  /** The first value that `look` gives, or undefined when `ms` have passed or `signal` aborts. */
  async until<T>(
    look: () => T | undefined,
    ms: number,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const deadline = performance.now() + ms;
    for (;;) {
      const value = look();
      const left = deadline - performance.now();
      if (value !== undefined || left <= 0 || signal?.aborted) return value;
      await this.wait(left, signal);
    }
  }
}
