/** A call that has waited this long fails with `error()`, and is never begun. */
export interface Patience {
  ms: number;
  error: () => Error;
}

/** Lets so many calls run at once, and the rest in the order of their arrival. Its callers bound how many wait. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  readonly #patience: Patience | undefined;
  #free: number;

  constructor(count: number, patience?: Patience) {
    this.#free = count;
    this.#patience = patience;
  }

  async use<T>(call: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await this.#wait();
    try {
      return await call();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #wait(): Promise<void> {
    return new Promise((resolve, reject) => {
      const patience = this.#patience;
      const timer =
        patience &&
        setTimeout(() => {
          this.#waiting.delete(begin);
          reject(patience.error());
        }, patience.ms);
      const begin = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(begin);
        resolve();
      };
      this.#waiting.add(begin);
    });
  }
}
