/** Runs work in the order of its coming, wherever two pieces share a key. */
export class Lines {
  readonly #last = new Map<string, Promise<void>>();

  /** `work` must not reject. It starts at once if nothing is ahead of it. */
  join(keys: readonly string[], work: () => Promise<void>): Promise<void> {
    const ahead = keys.flatMap((key) => this.#last.get(key) ?? []);
    const done = (ahead.length ? Promise.all(ahead).then(work) : work()).then(() => {
      for (const key of keys) if (this.#last.get(key) === done) this.#last.delete(key);
    });
    for (const key of keys) this.#last.set(key, done);
    return done;
  }
}
