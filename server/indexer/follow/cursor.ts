/**
 * Which parts of a log to read, and which of their transactions to check. An entry can appear after the
 * log has been read past its time, and data can land after its entry. So each stretch is read a few times,
 * the last when nothing more can happen to it, and a count tells whether a later read has anything new.
 */
import type { LogPage, LoggedTransaction, Stretch } from '../../engines/follow.ts';

/** The newest entries are left for the next read, so that most commits are first seen settled. */
const SETTLE_MS = 1000;
/** Every stretch is read again at this age, for entries that a pause or a slow clock made late. */
const SECOND_READ_MS = 6000;
/** One with unsettled transactions is also read at this age, when a hung index write has timed out. */
const UNSETTLED_READ_MS = 35_000;
/** How far past a stretch with unsettled transactions a later read looks for their settling. */
const LOOK_AHEAD_MS = 5000;
const LONGEST_EMPTY_MS = 60_000;

/** A stretch that has been read, and will be again. */
export interface Span extends Stretch {
  readAt: number;
  /** A transaction counts as settled only if that was logged before this. */
  horizon: number;
  /** Entries are only ever added, so the same count means the same transactions. -1 is unknown. */
  settled: number;
  unsettled: number;
}

export interface Cursor {
  /** Nothing from here on has been read. */
  head: number;
  /** In order. */
  spans: Span[];
}

export interface Clock {
  now: number;
  /** As in `LogTerms`. */
  commitMs: number;
}

/** What a read is for: the spans inside it, and what is new if it reaches the head. */
export interface Read extends Stretch {
  spans: Span[];
  fresh: boolean;
}

/** The times of the transactions that a read has found and no earlier one had dealt with. */
export interface Found {
  settled: number[];
  unsettled: number[];
}

const isEmpty = ({ settled, unsettled }: Span): boolean => !settled && !unsettled;

function dueAt({ to, readAt, unsettled }: Span, commitMs: number): number {
  const ages = [SECOND_READ_MS, ...(unsettled ? [UNSETTLED_READ_MS] : []), commitMs];
  return Math.min(...ages.map((age) => to + age).filter((at) => at > readAt));
}

const horizonOf = ({ to, horizon, unsettled }: Span): number =>
  unsettled ? Math.max(horizon, to + LOOK_AHEAD_MS) : horizon;

/** The oldest spans that are due, or else the head. Empty spans cost nothing, so a read runs on over them. */
export function nextRead({ head, spans }: Cursor, { now, commitMs }: Clock): Read | undefined {
  const due = (span: Span): boolean => dueAt(span, commitMs) <= now;
  const first = spans.findIndex(due);
  const rest = first < 0 ? [] : spans.slice(first);
  const end = rest.findIndex((span) => !due(span) && !isEmpty(span));
  const run = end < 0 ? rest : rest.slice(0, end);
  const fresh = end < 0 && now - SETTLE_MS > head;
  if (fresh) return { from: run[0]?.from ?? head, to: now, spans: run, fresh };
  if (!run[0]) return undefined;
  const to = Math.min(now, Math.max(...run.map(horizonOf)));
  return { from: run[0].from, to, spans: run, fresh };
}

/** Reads one span of a page: `before` is what was known of it, and `horizon` is as far as the page shows. */
function reread(
  before: Span,
  horizon: number,
  { transactions }: LogPage,
  now: number,
  found: Found,
): Span {
  const inside = transactions.filter(({ at }) => at >= before.from && at < before.to);
  const by = (time: number, { settledAt }: LoggedTransaction): boolean =>
    settledAt !== null && settledAt < time;
  const unchanged = inside.filter((one) => by(before.horizon, one)).length === before.settled;
  for (const one of inside) {
    if (unchanged && by(before.horizon, one)) continue;
    found[one.settledAt === null ? 'unsettled' : 'settled'].push(one.at);
  }
  const settled = inside.filter((one) => by(horizon, one)).length;
  return { ...before, readAt: now, horizon, settled, unsettled: inside.length - settled };
}

const unread = (from: number, to: number): Span => ({
  from,
  to,
  horizon: to,
  readAt: 0,
  settled: -1,
  unsettled: 0,
});

/** Where to end a span that must end within a page, leaving room to see its transactions settle. */
const cutOf = (from: number, until: number): number =>
  Math.max(until - SETTLE_MS, Math.ceil((from + until) / 2));

/** Forgets what is final, and joins empty spans that await only their last read, so that idling is cheap. */
function tidy(spans: Span[], commitMs: number): Span[] {
  const resting = (span: Span): boolean => isEmpty(span) && span.readAt >= span.to + SECOND_READ_MS;
  const kept: Span[] = [];
  for (const span of spans) {
    if (span.readAt >= span.to + commitMs) continue;
    const last = kept.at(-1);
    const joins =
      last?.to === span.from &&
      resting(last) &&
      resting(span) &&
      span.to - last.from <= LONGEST_EMPTY_MS;
    if (joins) kept[kept.length - 1] = { ...span, from: last.from };
    else kept.push(span);
  }
  return kept;
}

/** The cursor after a read that began at `now`, and what must be checked before the cursor may be kept. */
export function advance(
  cursor: Cursor,
  read: Read,
  page: LogPage,
  { now, commitMs }: Clock,
): { cursor: Cursor; found: Found } {
  const { until } = page;
  const found: Found = { settled: [], unsettled: [] };
  const spans = cursor.spans.flatMap((span) => {
    if (!read.spans.includes(span)) return [span];
    if (span.horizon <= until)
      return [reread(span, Math.min(until, horizonOf(span)), page, now, found)];
    if (span !== read.spans[0]) return [span];
    // Late entries have made it more than a page.
    const cut = Math.min(span.to, cutOf(span.from, until));
    const front = reread(unread(span.from, cut), until, page, now, found);
    return cut < span.to ? [front, unread(cut, span.to)] : [front];
  });
  let { head } = cursor;
  if (read.fresh && until > head) {
    head = until === read.to ? until - SETTLE_MS : cutOf(head, until);
    spans.push(reread(unread(cursor.head, head), until, page, now, found));
  }
  return { cursor: { head, spans: tidy(spans, commitMs) }, found };
}

/** Nothing has been logged lately. */
export function isQuiet({ head, spans }: Cursor): boolean {
  return spans.every((span) => isEmpty(span) || span.to < head - SECOND_READ_MS);
}

/** Makes the next read report again the settled transactions of every span that awaits its last read. */
export function forgetSettled({ head, spans }: Cursor): Cursor {
  return {
    head,
    spans: spans.map((span) => (isEmpty(span) ? span : { ...span, settled: -1, readAt: 0 })),
  };
}
