import { pause } from '../runtime/pause.ts';
import { IndexMissingError } from '../search/backend.ts';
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
import type { CheckedPage, OpenVerify } from '../store/index-work/verifies.ts';
import { SLICE_MS } from './build.ts';
import type { Context } from './context.ts';
import { findDrift } from './drift.ts';
import type { Views } from './drift.ts';

const ROUTINE_PAGES_PER_SECOND = 4;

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

/** The graph's side finds what is missing or stale, and the index's side what is orphaned, so none counts twice. */
async function checkPage(
  context: Context,
  index: AnyIndex,
  { side, after }: OpenVerify,
  limit: number,
): Promise<{ read: number } & CheckedPage> {
  const { documents, signal } = context;
  const page = { limit, after: after ?? undefined };
  const { ids, next } = await (side === 'graph'
    ? documents.scanGraph(index, page, signal)
    : documents.scanIndex(index, page, signal));

  const drift: Drift[] = [];
  let unjudged = 0;
  for (let left = ids; left.length > 0;) {
    const read = await documents.wanted(index, left, signal);
    const ours = (place: number): boolean =>
      place < read.length && (read[place] === null) === (side === 'index');
    const elements = left.filter((_, place) => ours(place));
    const wanted = read.filter((_, place) => ours(place));
    if (elements.length > 0) {
      const found = await findDrift(viewsOf(context, index), elements, wanted);
      drift.push(...found.drift);
      unjudged += found.unjudged;
    }
    left = left.slice(read.length);
  }
  const otherSide = side === 'graph' ? ({ side: 'index', after: null } as const) : undefined;
  return {
    read: ids.length,
    checked: side === 'graph' ? ids.length : 0,
    drift,
    unjudged,
    next: next === undefined ? otherSide : { side, after: next },
  };
}

/** Goes on with the verify that was asked for, from wherever any indexer left it. */
export async function verify(context: Context, id: string): Promise<void> {
  const { sql, documents, settings, signal } = context;
  await beginScheduledRepair(sql, id);
  let differed = true;
  for (const end = performance.now() + SLICE_MS; !signal.aborted && performance.now() < end;) {
    const began = performance.now();
    // In this order, so that an operator's repair never meets the index as it was before it was asked for.
    const [open, index] = [await readOpenVerify(sql, id), await readIndex(sql, id)];
    if (index?.phase !== 'ready' || index.refusal !== null || !open) return;
    try {
      if (open.total === null)
        await startVerify(sql, id, open.id, await documents.count(index, signal));
      const rate = Math.min(settings.verifyRate, open.routine ? settings.routineRate : Infinity);
      // Clients wait behind a page's reads, so a routine verify takes small ones. But a page that differs takes seconds.
      const size = open.routine && !differed ? Math.ceil(rate / ROUTINE_PAGES_PER_SECOND) : rate;
      const page = await checkPage(context, index, open, Math.min(documents.verifyPage, size));
      differed = page.drift.length > 0;
      const counted = await advanceVerify(sql, index, open, page);
      const dueAt = began + (1000 * page.read) / rate;
      await pause(Math.max(0, dueAt - performance.now()), signal);
      if (!counted) return;
    } catch (error) {
      if (!(error instanceof IndexMissingError)) throw error;
      await documents.missing(index, index.build);
      return pause(documents.settleMs, signal);
    }
  }
}
