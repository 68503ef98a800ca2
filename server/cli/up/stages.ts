import type { Args, Env } from './plan.ts';
import { Supervised } from './supervisor.ts';

export interface Launch {
  name: string;
  args: Args;
  env?: Env;
}

/** Starts parts in stages, and stops the stages in reverse. */
export class Stages {
  /** For every part that is started from now on. */
  env: Env = {};
  readonly #stages: Supervised[][] = [];
  readonly #signal: AbortSignal;
  readonly #stopping = new AbortController();

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Gives the parts' addresses, in their order. */
  start(parts: Launch[]): Promise<string[]> {
    this.#signal.throwIfAborted();
    // One cluster may still be on its way up when another's failure stops everything.
    this.#stopping.signal.throwIfAborted();
    const stage = parts.map(
      ({ name, args, env }) => new Supervised(name, args, { ...this.env, ...env }),
    );
    this.#stages.push(stage);
    return Promise.all(stage.map((part) => part.start()));
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const stage of this.#stages.toReversed())
      await Promise.all(stage.map((part) => part.stop()));
  }
}
