import { pause } from '../runtime/pause.ts';
import { IndexMissingError } from '../search/backend.ts';
import type { Page } from '../search/backend.ts';
import { findWork } from '../store/index-work/backlog.ts';
import { readIndex } from '../store/index-work/catalog.ts';
import type { Drift, AnyIndex } from '../store/index-work/rows.ts';
import { STATE } from '../store/index-work/sql.ts';
import {
  advanceVerify,
  beginScheduledRepair,
  readOpenVerify,
  startVerify,
} from '../store/index-work/verifies.ts';
import type { CheckedPage, OpenVerify, VerifyPlace } from '../store/index-work/verifies.ts';
import { SLICE_MS } from './build.ts';
import type { Context } from './context.ts';
import { findDrift } from './drift.ts';
import type { Views } from './drift.ts';
import { IdSet } from './id-set.ts';

const ROUTINE_PAGES_PER_SECOND = 4;
const FORGET_MS = 60_000;

function viewsOf({ sql, documents, signal }: Context, index: AnyIndex): Views<unknown> {
  return {
    async graph(ids) {
      let all: unknown[] = [];
      while (all.length < ids.length)
        all = all.concat(await documents.wanted(index, ids.slice(all.length), signal));
      return all;
    },
    index: (ids) => documents.held(index, ids, signal),
    same: (a, b) => documents.same(a, b),
    settle: () => pause(documents.settleMs, signal),
    async queued(ids) {
      const rows = await findWork(sql, index.id, ids);
      return new Set(
        rows.filter(({ state }) => state <= STATE.background).map((row) => row.element),
      );
    },
  };
}

/** `wanted` is there when the page came from a sweep, and then has an entry for each id. */
type ReadPage = Page & { wanted?: unknown[] };

async function readPage(
  { documents, signal }: Context,
  index: AnyIndex,
  { side, after }: VerifyPlace,
  limit: number,
): Promise<ReadPage> {
  const page = { limit, after: after ?? undefined };
  if (side === 'index') return documents.scanIndex(index, page, signal);
  return (
    (await documents.sweepGraph?.(index, page, signal)) ?? documents.scanGraph(index, page, signal)
  );
}

/** Gives a reader of a verify's pages. While `more` are to come, it reads the next as the caller compares one. */
function readingAhead(
  context: Context,
): (index: AnyIndex, open: OpenVerify, limit: number, more: boolean) => Promise<ReadPage> {
  let ahead: { place: string; page: Promise<ReadPage | undefined> } | undefined;
  return async (index, open, limit, more) => {
    const placeOf = (after: string | null): string => [open.id, open.side, after].join();
    const early = ahead?.place === placeOf(open.after) ? await ahead.page : undefined;
    const read = early ?? (await readPage(context, index, open, limit));
    if (read.next !== undefined && more) {
      const page = readPage(context, index, { side: open.side, after: read.next }, limit);
      // A page that fails is read again when its turn comes, and the error is thrown then.
      ahead = { place: placeOf(read.next), page: page.catch(() => undefined) };
    }
    return read;
  };
}

/**
 * The graph's side finds what is missing or stale, and the index's side what is orphaned, so none counts twice.
 * `owned` gains the ids that want a document, as the index's side need not ask the graph about those again.
 * So the orphan of an element that is deleted between the two sides is left to the next verify.
 */
async function checkPage(
  context: Context,
  index: AnyIndex,
  side: VerifyPlace['side'],
  page: ReadPage,
  owned: IdSet | undefined,
): Promise<CheckedPage & { compared: number }> {
  const { documents, signal } = context;
  const { ids, next } = page;
  const drift: Drift[] = [];
  let unjudged = 0;
  let left = side === 'graph' ? ids : ids.filter((id) => !owned?.has(id));
  const compared = left.length;
  while (left.length > 0) {
    const read = page.wanted ?? (await documents.wanted(index, left, signal));
    const ours = (place: number): boolean =>
      place < read.length && (read[place] === null) === (side === 'index');
    const elements = left.filter((_, place) => ours(place));
    const wanted = read.filter((_, place) => ours(place));
    if (side === 'graph') for (const id of elements) owned?.add(id);
    if (elements.length > 0) {
      const found = await findDrift(viewsOf(context, index), elements, wanted);
      drift.push(...found.drift);
      unjudged += found.unjudged;
    }
    left = left.slice(read.length);
  }
  const otherSide = side === 'graph' ? ({ side: 'index', after: null } as const) : undefined;
  return {
    compared,
    checked: side === 'graph' ? ids.length : 0,
    drift,
    unjudged,
    next: next === undefined ? otherSide : { side, after: next },
  };
}

/** By the id of a verify. One that has ended, here or on another indexer, is soon forgotten. */
const ownedIds = new Map<string, { ids: IdSet; expiry: NodeJS.Timeout }>();

/** A routine verify keeps none: it may last for hours, beside those of all other indexes. */
function ownedIn({ id, routine }: OpenVerify): IdSet | undefined {
  if (routine) return undefined;
  const kept = ownedIds.get(id) ?? {
    ids: new IdSet(),
    expiry: setTimeout(() => ownedIds.delete(id), FORGET_MS).unref(),
  };
  kept.expiry.refresh();
  ownedIds.set(id, kept);
  return kept.ids;
}

/** Goes on with the verify that was asked for, from wherever any indexer left it. */
export async function verify(context: Context, id: string): Promise<void> {
  const { sql, documents, settings, signal } = context;
  await beginScheduledRepair(sql, id);
  let differed = true;
  const nextPage = readingAhead(context);
  const end = performance.now() + SLICE_MS;
  for (let more = true; more && !signal.aborted;) {
    const began = performance.now();
    more = began < end;
    // In this order, so that an operator's repair never meets the index as it was before it was asked for.
    const [open, index] = [await readOpenVerify(sql, id), await readIndex(sql, id)];
    if (index?.phase !== 'ready' || index.refusal !== null || !open) return;
    try {
      if (open.total === null)
        await startVerify(sql, id, open.id, await documents.count(index, signal));
      const rate = Math.min(settings.verifyRate, open.routine ? settings.routineRate : Infinity);
      // Clients wait behind a page's reads, so a routine verify takes small ones. But a page that differs takes seconds.
      const size = open.routine && !differed ? Math.ceil(rate / ROUTINE_PAGES_PER_SECOND) : rate;
      const limit = Math.min(documents.verifyPage, size);
      const read = await nextPage(index, open, limit, more && !open.routine);
      const page = await checkPage(context, index, open.side, read, ownedIn(open));
      differed = page.drift.length > 0;
      const counted = await advanceVerify(sql, index, open, page);
      const dueAt = began + (1000 * page.compared) / rate;
      await pause(Math.max(0, dueAt - performance.now()), signal);
      if (!counted) return;
    } catch (error) {
      if (!(error instanceof IndexMissingError)) throw error;
      await documents.missing(index, index.build);
      return pause(documents.settleMs, signal);
    }
  }
}
