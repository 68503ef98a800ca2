import { setImmediate } from 'node:timers/promises';
import type { Change } from '../../contract/event.ts';
import type { Position } from '../../contract/replica.ts';
import { encode } from './watcher.ts';
import type { Part } from './watcher.ts';

const CHANGES_PER_PART = 500;

/**
 * Many watchers may come at once. Those with one filter share a snapshot, and only one part is
 * encoded in each turn of the event loop, so that calls and heartbeats are served in between.
 */
export class Snapshots {
  readonly #byFilter = new Map<string, Part[]>();
  #queue: Promise<void> = Promise.resolve();

  /** Call it when the state has changed. */
  clear(): void {
    this.#byFilter.clear();
  }

  partsOf(filter: string, position: Position, read: () => Change[]): Part[] {
    const parts = this.#byFilter.get(filter) ?? this.#split(position, read());
    this.#byFilter.set(filter, parts);
    return parts;
  }

  #split(position: Position, all: Change[]): Part[] {
    const length = Math.max(1, Math.ceil(all.length / CHANGES_PER_PART));
    return Array.from({ length }, (_, place) => {
      let bytes: Promise<Buffer> | undefined;
      const changes = all.slice(place * CHANGES_PER_PART, (place + 1) * CHANGES_PER_PART);
      const done = place === length - 1;
      return () =>
        (bytes ??= (this.#queue = this.#queue.then(() => setImmediate())).then(() =>
          encode({ type: 'snapshot', position, changes, done }),
        ));
    });
  }
}
