import type { Query, QueryClient } from '@tanstack/react-query';
import type { Touch } from '../../server/contract/api/watch.ts';
import { affects } from './reads.ts';
import type { ReadKey } from './reads.ts';

/** The least time between two rounds of refetches. */
export const ROUND_MS = 400;

/**
 * Turns events into refetches. The first event after a lull is acted on at once, and the rest share one
 * round every `ROUND_MS`. A fetch that is under way may have been answered before the event, so its
 * query stays marked until it ends; cancelling it instead would starve a slow query in a burst.
 */
export class Refresher {
  readonly #client: QueryClient;
  readonly #marked = new Set<Query>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(client: QueryClient, signal: AbortSignal) {
    this.#client = client;
    signal.addEventListener('abort', () => clearTimeout(this.#timer));
  }

  note(events: readonly Touch[]): void {
    for (const query of this.#client.getQueryCache().getAll()) {
      if (this.#marked.has(query)) continue;
      const key = query.queryKey as ReadKey;
      if (events.some((event) => affects(event, key))) this.#marked.add(query);
    }
    if (this.#timer === undefined) this.#round();
  }

  /** Reads everything again. What is under way may be stuck on a dead connection, and is given up. */
  async refreshAll(): Promise<void> {
    await this.#client.cancelQueries();
    await this.#client.invalidateQueries();
  }

  #round(): void {
    this.#timer = undefined;
    if (!this.#marked.size) return;
    const due = new Set([...this.#marked].filter(({ state }) => state.fetchStatus === 'idle'));
    for (const query of due) this.#marked.delete(query);
    void this.#client.invalidateQueries({ predicate: (query) => due.has(query) });
    this.#timer = setTimeout(() => this.#round(), ROUND_MS);
  }
}
