/** Does what a key needs now, and may ask to be run again after so many milliseconds. It must not throw. */
export type Reconcile = (key: string) => Promise<number | undefined>;

/**
 * Runs keys with bounded concurrency, and never one key twice at once. A key that is added while it
 * waits runs once; one that is added while it runs, runs again. So the queue is bounded by its keys.
 */
export class KeyedQueue {
  readonly #reconcile: Reconcile;
  readonly #concurrency: number;
  readonly #slowMs: number;
  readonly #signal: AbortSignal;
  readonly #urgent = new Set<string>();
  readonly #routine = new Set<string>();
  /** Each running key, and whether it was added again meanwhile. */
  readonly #running = new Map<string, boolean>();
  readonly #timers = new Map<string, ReturnType<typeof setTimeout>>();
  #busy = 0;

  /** A run that takes longer than `slowMs` gives up its slot, so that stuck keys delay no others. */
  constructor(
    reconcile: Reconcile,
    options: { concurrency: number; slowMs: number },
    signal: AbortSignal,
  ) {
    this.#reconcile = reconcile;
    this.#concurrency = options.concurrency;
    this.#slowMs = options.slowMs;
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#timers.forEach(clearTimeout), { once: true });
  }

  get size(): number {
    return this.#urgent.size + this.#routine.size + this.#running.size;
  }

  /** Routine keys run when no urgent one waits. */
  add(key: string, priority: 'urgent' | 'routine' = 'urgent'): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    if (this.#running.has(key)) this.#running.set(key, true);
    else if (priority === 'urgent') {
      this.#routine.delete(key);
      this.#urgent.add(key);
    } else if (!this.#urgent.has(key)) this.#routine.add(key);
    this.#fill();
  }

  #fill(): void {
    while (this.#busy < this.#concurrency && !this.#signal.aborted) {
      const lane = this.#urgent.size ? this.#urgent : this.#routine;
      const [key] = lane;
      if (key === undefined) return;
      lane.delete(key);
      void this.#run(key);
    }
  }

  async #run(key: string): Promise<void> {
    this.#running.set(key, false);
    this.#busy++;
    let holdsSlot = true;
    const giveUpSlot = (): void => {
      if (holdsSlot) this.#busy--;
      holdsSlot = false;
      this.#fill();
    };
    const slow = setTimeout(giveUpSlot, this.#slowMs);
    const againMs = await this.#reconcile(key);
    clearTimeout(slow);
    if (this.#running.get(key)) this.#urgent.add(key);
    else if (againMs !== undefined && !this.#signal.aborted) {
      this.#timers.set(
        key,
        setTimeout(() => this.add(key, 'routine'), againMs),
      );
    }
    this.#running.delete(key);
    giveUpSlot();
  }
}
