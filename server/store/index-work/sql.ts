/**
 * Pieces of SQL that the queue's statements share.
 *
 * How writers and indexers keep out of each other's way. Each step of an indexer is one statement, outside
 * any transaction and with an answer that fits a socket's buffer, so a frozen one holds no lock. It skips
 * rows that a writer has, or gives way at once. Writers never lock a row of `search_indexes`. Claims and
 * their ends do not wait for the disk: if one is lost, work is only done again.
 */

import { isObserved } from '../published.ts';

/** Where a row of `index_work` stands. Work that arrives for it can only lower the number. */
export const STATE = {
  /** A write is not yet confirmed. Tokens and the bound on the backlog look at these alone. */
  written: 0,
  /** From a fill, a repair, a retry or a recheck. It is claimed after all writes. */
  background: 1,
  /** Confirmed, and waiting for its `recheckAt`. */
  parked: 2,
  dead: 3,
} as const;

export const IN_BACKLOG = `state IN (${STATE.written}, ${STATE.background})`;

/**
 * For a statement that reads rows by state, in the order of their tokens. One that looks up elements says
 * `index =` instead. Each form matches only one of the table's two indexes.
 */
export function ofIndex(id: string): string {
  return `uuid_send(index) = uuid_send(${id}::uuid)`;
}

/** A test that the planner takes to pass nearly all rows. Expecting few, it would sort a backlog to take its head. */
export function likely(test: string): string {
  return `CASE WHEN ${test} THEN 1 END IS NOT NULL`;
}

export const UNHELD = likely('"heldUntil" IS NULL OR "heldUntil" <= now()');
export const CLAIMABLE = `${IN_BACKLOG} AND ${UNHELD}`;

/** False for the index `i` of an engine while its cluster is only observed. */
export const MAY_WRITE = `(i.backend <> 'engine' OR NOT ${isObserved('i.cluster')})`;

/** Its payload is an index's id. */
export const WORK_CHANNEL = 'graphwarden_index_work';

export function later(msParameter: string): string {
  return `now() + ${msParameter}::float8 * interval '1 ms'`;
}

/** An `AnyIndex`, from the row `i` of `search_indexes`. */
export const INDEX_COLUMNS = `i.id, i.graph, i.name, i.definition, i.backend, i.mode, i.paused, i.build,
  i.refusal, i.exclusive, i.phase, i."fillAfter", i."fillScanned", i."fillTotal"`;
