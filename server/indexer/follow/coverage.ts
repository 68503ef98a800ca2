/** What following the log does not cover, and so needs a verify; and what the shield already has. */
import type { IndexMode } from '../../contract/schema/spec.ts';
import type { LogTerms } from '../../engines/follow.ts';
import { forgetSettled } from './cursor.ts';
import type { Cursor, Found } from './cursor.ts';

/** A shield may go on for this long in the mode before a change, by the clock of a server. */
export const MODE_CHANGE_MS = 20_000;

/** All that a follower remembers of a graph. */
export interface Memory {
  cursor: Cursor;
  /** When each server started. */
  servers: Record<string, number>;
  /** As in `Circumstances`, at the last read. */
  setup: string;
  refused: string[];
  /** Commits may have gone unlogged, and no verify has been asked for since. */
  gapped: boolean;
}

export interface Circumstances {
  now: number;
  /** When Graphwarden created or adopted the graph. A first read starts there, so older drift needs a repair. */
  knownAt: number;
  /** Changes with the graph's indexes, their keys or their modes. */
  setup: string;
  /** The indexes that nothing is queued for. */
  refused: string[];
}

function startsOf({ servers }: LogTerms, known: Memory['servers']): Memory['servers'] {
  const starts = Object.entries(servers).map(([id, start]) => [id, start ?? known[id]] as const);
  return Object.fromEntries(starts.filter((one): one is [string, number] => one[1] !== undefined));
}

/** The memory to read on from, and why the graph's indexes must be repaired, if they must. */
export function resume(
  before: Memory | null,
  terms: LogTerms,
  { now, knownAt, setup, refused }: Circumstances,
): { memory: Memory; repair: string | undefined } {
  const { commitMs, keptMs, readable, gap } = terms;
  const known = before?.servers ?? {};
  const servers = startsOf(terms, known);
  const startAt = (time: number): Cursor => ({ head: time - commitMs, spans: [] });
  let cursor = before?.cursor ?? startAt(knownAt);
  if (!readable)
    return {
      memory: { cursor: startAt(now), servers, setup, refused, gapped: true },
      repair: undefined,
    };

  let repair: string | undefined;
  // It may have died in a batch load, which skips the log.
  const restarted = Object.keys(known).find((id) => servers[id] !== known[id]);
  if (restarted !== undefined) repair = `the server ${restarted} has restarted or left`;
  if (before?.gapped && !gap) repair = 'some commits may not have been logged';
  if (before?.refused.some((id) => !refused.includes(id))) repair = 'an index is no longer refused';
  // Entries must not expire while they are being caught up with, hence the margin.
  if (
    keptMs !== null &&
    (cursor.spans[0]?.from ?? cursor.head) < now - Math.max(keptMs * 0.9, 2 * commitMs)
  ) {
    cursor = startAt(now);
    repair = 'the log no longer reaches back to where it was left';
  }
  if (before && before.setup !== setup) cursor = forgetSettled(cursor);
  return { memory: { cursor, servers, setup, refused, gapped: gap !== null }, repair };
}

export interface ModeOfIndex {
  mode: IndexMode;
  modeSetAt: number;
  /** Every server sends the index's writes through a shield. */
  shielded: boolean;
}

/**
 * The times of the transactions whose elements an index must check. Only a shield's answer proves that a
 * settled transaction's work is queued: the index's own proves little, as the engine ignores some failures.
 */
export function timesToCheck(
  { settled, unsettled }: Found,
  { mode, modeSetAt, shielded }: ModeOfIndex,
): number[] {
  const trustedFrom = mode === 'deferred' && shielded ? modeSetAt + MODE_CHANGE_MS : Infinity;
  const times = new Set([...unsettled, ...settled.filter((at) => at < trustedFrom)]);
  return [...times].sort((a, b) => a - b);
}
