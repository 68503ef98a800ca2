import type { Sql } from '../store/database.ts';
import { latelyDeferred } from '../store/index-work/shields.ts';
import { scheduleRepair } from '../store/index-work/verifies.ts';

/** Beyond this many names, every index is suspect. */
const MOST_NAMES = 10_000;
/** For the time that the question takes to reach the database, which measures back from its own clock. */
const SLACK_MS = 10_000;

/**
 * An index is suspect after a write that was refused, or passed on while the modes were not known. The log
 * covers most such writes, but not batch loading or a reindex job. So the index is repaired if it may have
 * been deferred at the time, whatever its mode is now.
 */
export class SuspectIndexes {
  #names: Set<string> | 'all' = new Set();
  #since = Infinity;

  /** `since` is when the modes were last known, on `performance.now()`. */
  add(names: Iterable<string> | 'all', since: number): void {
    this.#since = Math.min(this.#since, since);
    if (this.#names === 'all') return;
    if (names !== 'all') for (const name of names) this.#names.add(name);
    if (names === 'all' || this.#names.size > MOST_NAMES) this.#names = 'all';
  }

  /** If it fails, the suspects stay. */
  async repair(sql: Sql, cluster: string): Promise<void> {
    const [names, since] = [this.#names, this.#since];
    [this.#names, this.#since] = [new Set(), Infinity];
    if (names !== 'all' && names.size === 0) return;
    try {
      const indexes = await latelyDeferred(sql, cluster, performance.now() - since + SLACK_MS);
      const ids = indexes.flatMap(({ id, name }) => (names === 'all' || names.has(name) ? id : []));
      await scheduleRepair(sql, ids);
    } catch (error) {
      this.add(names, since);
      throw error;
    }
  }
}
