import { coalesce } from '../../runtime/coalesce.ts';

/** `coalesce` for each key: a caller shares a run with others, but never one that began before it came. */
export class SharedRuns<T> {
  readonly #open = new Map<string, { run: () => Promise<T>; callers: number }>();

  /** Every `run` given for one key must do the same. */
  async share(key: string, run: () => Promise<T>): Promise<T> {
    const entry = this.#open.get(key) ?? { run: coalesce(run), callers: 0 };
    this.#open.set(key, entry);
    entry.callers++;
    try {
      return await entry.run();
    } finally {
      if (--entry.callers === 0) this.#open.delete(key);
    }
  }
}
