import type { Sql } from '../database.ts';
import type { ElementKind, Identity } from '../graph-data/rows.ts';
import type { DefinedIndex } from './catalog.ts';
import { queueWrites } from './enqueue.ts';
import type { QueuedWrites } from './enqueue.ts';
import { kindOf } from './rows.ts';

/** What one transaction has queued. */
export interface Receipt extends QueuedWrites {
  /** By index, the elements that were queued last. Those are all of them, except in a purge, which queues in batches. */
  elements: Map<string, string[]>;
}

/** Gathers the elements that a transaction changes, so that their work is queued in one statement. */
export class Touched {
  receipt: Receipt | undefined;
  readonly #indexes: DefinedIndex[];
  readonly #noted = new Map<string, Set<string>>();

  constructor(indexes: DefinedIndex[]) {
    this.#indexes = indexes;
  }

  covers(kind: ElementKind): boolean {
    return this.#indexes.some(({ definition }) => kindOf(definition) === kind);
  }

  note(kind: ElementKind, rows: readonly Identity[]): void {
    for (const { id: index, definition } of this.#indexes) {
      if (kindOf(definition) !== kind) continue;
      const noted = this.#noted.get(index) ?? new Set();
      for (const { id, label } of rows) if (label === (definition.labelId ?? label)) noted.add(id);
      if (noted.size > 0) this.#noted.set(index, noted);
    }
  }

  /** The caller holds every element that it has noted. */
  async queue(sql: Sql): Promise<void> {
    if (this.#noted.size === 0) return;
    const noted = [...this.#noted].map(([index, ids]): [string, string[]] => [index, [...ids]]);
    this.#noted.clear();
    const { first, last, direct } = await queueWrites(
      sql,
      noted.flatMap(([index, ids]) => ids.map(() => index)),
      noted.flatMap(([, ids]) => ids),
    );
    const before = this.receipt;
    this.receipt = {
      first: before?.first ?? first,
      last,
      direct: [...new Set([...(before?.direct ?? []), ...direct])],
      elements: new Map([...(before?.elements ?? []), ...noted]),
    };
  }
}
