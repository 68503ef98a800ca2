import { randomUUID } from 'node:crypto';
import { coalesce } from '../runtime/coalesce.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Sql } from '../store/database.ts';
import {
  forgetShields,
  queueDeferred,
  renewShield,
  SHIELD_LIVE_MS,
} from '../store/index-work/shields.ts';
import { SuspectIndexes } from './suspects.ts';

export interface Identity {
  /** The index's name in the search engine. */
  index: string;
  id: string;
}

/**
 * The way into the queue. It remembers which indexes are deferred, so that a write to any other never waits
 * for the database.
 */
export class Queue {
  readonly #sql: Sql;
  readonly #self: { id: string; cluster: string };
  readonly #suspects = new SuspectIndexes();
  #deferred = new Map<string, string>();
  /** When `#deferred` was asked for, on `performance.now()`. */
  #modesAt = performance.now();
  #waiting = { indexes: [] as string[], elements: [] as string[] };
  #away: string | undefined = 'The database has not answered yet.';

  constructor(sql: Sql, cluster: string) {
    this.#sql = sql;
    this.#self = { id: randomUUID(), cluster };
  }

  get shield(): string {
    return this.#self.id;
  }

  get reachable(): boolean {
    return this.#away === undefined;
  }

  /** Queues the identities of deferred indexes, and gives those indexes. It rejects when it cannot. */
  async add(identities: readonly Identity[]): Promise<Set<string>> {
    const ours = identities.flatMap(({ index: name, id }) => {
      const index = this.#deferred.get(name);
      return index === undefined ? [] : [{ index, name, id }];
    });
    const since = this.#modesAt;
    const suspect = (): void =>
      this.#suspects.add(
        identities.map(({ index }) => index),
        since,
      );
    if (!this.reachable) suspect();
    if (ours.length === 0) return new Set();
    if (this.#away !== undefined) throw new Error(this.#away);
    for (const { index, id } of ours) {
      this.#waiting.indexes.push(index);
      this.#waiting.elements.push(id);
    }
    try {
      const queued = await this.#commit();
      return new Set(ours.filter(({ index }) => queued.includes(index)).map(({ name }) => name));
    } catch (error) {
      suspect();
      throw error;
    }
  }

  /** A write was refused unread, so it could have been for any index. */
  suspectAll(): void {
    this.#suspects.add('all', this.#modesAt);
  }

  /** Learns the modes, and has what is suspect repaired. */
  async renew(): Promise<void> {
    try {
      const askedAt = performance.now();
      const deferred = await renewShield(this.#sql, this.#self, SHIELD_LIVE_MS);
      this.#deferred = new Map(deferred.map(({ id, name }) => [name, id]));
      this.#modesAt = askedAt;
      this.#away = undefined;
    } catch (error) {
      this.#away = messageOf(error);
      throw error;
    }
    await this.#suspects.repair(this.#sql, this.#self.cluster);
  }

  /** If this fails, the row that stays makes an indexer repair every deferred index. */
  async leave(): Promise<void> {
    await this.renew();
    await forgetShields(this.#sql, [this.#self.id]);
  }

  /** Callers that arrive during one statement share the next. */
  readonly #commit = coalesce(() => {
    const { indexes, elements } = this.#waiting;
    this.#waiting = { indexes: [], elements: [] };
    return queueDeferred(this.#sql, indexes, elements);
  });
}
