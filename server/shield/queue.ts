import { randomUUID } from 'node:crypto';
import { coalesce } from '../runtime/coalesce.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Sql } from '../store/database.ts';
import { scheduleRepair } from '../store/index-work/controls.ts';
import {
  forgetShields,
  lostShields,
  queueDeferred,
  renewShield,
} from '../store/index-work/shields.ts';

const LIVE_MS = 30_000;
/** Beyond this many names, every index is in doubt. */
const DOUBTS = 10_000;

export interface Identity {
  /** The index's name in the search engine. */
  index: string;
  id: string;
}

/**
 * The way into the queue. It remembers which indexes are deferred, so that a write to any other never waits
 * for the database.
 *
 * An index is in doubt after a write that was refused, or passed on while the modes were not known. The log
 * covers most such writes, but not batch loading or a reindex job, so the index is then repaired.
 */
export class Queue {
  readonly #sql: Sql;
  readonly #self: { id: string; cluster: string };
  #deferred = new Map<string, string>();
  #doubts = new Set<string>();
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
    if (!this.reachable) this.doubt(identities);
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
      this.doubt(identities);
      throw error;
    }
  }

  /** With no identities, the write could have been for any index. */
  doubt(identities?: readonly Identity[]): void {
    const names = identities?.map(({ index }) => index) ?? this.#deferred.keys();
    for (const name of names) if (this.#doubts.size < DOUBTS) this.#doubts.add(name);
  }

  /** Learns the modes, and has what is in doubt repaired. */
  async renew(): Promise<void> {
    try {
      const deferred = await renewShield(this.#sql, this.#self, LIVE_MS);
      this.#deferred = new Map(deferred.map(({ id, name }) => [name, id]));
      this.#away = undefined;
    } catch (error) {
      this.#away = messageOf(error);
      throw error;
    }
    const lost = await lostShields(this.#sql, this.#self.cluster);
    if (lost.length > 0) this.doubt();
    await this.#repairDoubted();
    if (lost.length > 0) await forgetShields(this.#sql, lost);
  }

  /** If this fails, the row that stays makes the next shield doubt every index. */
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

  async #repairDoubted(): Promise<void> {
    const doubts = this.#doubts;
    this.#doubts = new Set();
    try {
      const doubted = [...this.#deferred].filter(
        ([name]) => doubts.has(name) || doubts.size >= DOUBTS,
      );
      if (doubted.length > 0)
        await scheduleRepair(
          this.#sql,
          doubted.map(([, id]) => id),
        );
    } catch (error) {
      this.#doubts = new Set([...doubts, ...this.#doubts]);
      throw error;
    }
  }
}
