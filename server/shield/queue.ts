import { randomUUID } from 'node:crypto';
import { pause } from '../runtime/pause.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Sql } from '../store/database.ts';
import {
  forgetShields,
  queueDeferred,
  renewShield,
  SHIELD_LIVE_MS,
} from '../store/index-work/shields.ts';
import { SuspectIndexes } from './suspects.ts';

/** While callers overlap, each statement waits this long for more. One for each would cost as much as the index's write. */
const GATHER_MS = 5;

interface Batch {
  indexes: string[];
  elements: string[];
  callers: number;
  /** The indexes that were deferred, once the statement has committed. */
  queued: Promise<string[]>;
}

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
  /** The batch that can still be joined, and the one before it. */
  #open: Batch | undefined;
  #last: Batch | undefined;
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
    const batch = (this.#open ??= this.#nextBatch());
    batch.callers++;
    for (const { index, id } of ours) {
      batch.indexes.push(index);
      batch.elements.push(id);
    }
    try {
      const queued = await batch.queued;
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

  /** Callers that arrive during one statement share the next. A caller who is alone waits for nobody. */
  #nextBatch(): Batch {
    const before = this.#last;
    const send = async (): Promise<string[]> => {
      await before?.queued.catch(() => undefined);
      if (before && before.callers > 1) await pause(GATHER_MS);
      this.#open = undefined;
      return queueDeferred(this.#sql, batch.indexes, batch.elements);
    };
    const batch: Batch = { indexes: [], elements: [], callers: 0, queued: send() };
    return (this.#last = batch);
  }
}
