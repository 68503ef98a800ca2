import { pause } from '../runtime/pause.ts';
import { IndexMissingError } from '../search/backend.ts';
import type { Document } from '../search/backend.ts';
import { findWork } from '../store/index-work/backlog.ts';
import { markMissing, readIndex } from '../store/index-work/catalog.ts';
import { beginScheduledRepair } from '../store/index-work/controls.ts';
import { STATE } from '../store/index-work/rows.ts';
import type { Drift, StoredIndex } from '../store/index-work/rows.ts';
import { indexShape } from '../store/index-work/shape.ts';
import { advanceVerify, readOpenVerify, startVerify } from '../store/index-work/verifies.ts';
import type { OpenVerify, VerifyPlace } from '../store/index-work/verifies.ts';
import { TURN_MS } from './build.ts';
import type { Context } from './context.ts';
import { findDrift } from './drift.ts';
import type { Views } from './drift.ts';

const PAGE = 500;

function viewsOf({ sql, source, backend, signal }: Context, index: StoredIndex): Views {
  return {
    async graph(ids) {
      const documents: (Document | null)[] = [];
      while (documents.length < ids.length)
        documents.push(...(await source.read(index, ids.slice(documents.length), signal)));
      return documents;
    },
    index: (ids) => backend.get(indexShape(index), ids, signal),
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
  index: StoredIndex,
  { side, after }: OpenVerify,
): Promise<{ checked: number; drift: Drift[]; next: VerifyPlace | undefined }> {
  const { source, backend, settings, signal } = context;
  const page = { limit: Math.min(PAGE, settings.verifyRate), after: after ?? undefined };
  if (side === 'index' && after === null) await backend.refresh(index.id, signal);
  const { ids, next } = await (side === 'graph'
    ? source.scan(index, page, signal)
    : backend.scan(index.id, page, signal));

  const drift: Drift[] = [];
  for (let left = ids; left.length > 0;) {
    const documents = await source.read(index, left, signal);
    const ours = (place: number): boolean =>
      place < documents.length && (documents[place] === null) === (side === 'index');
    const elements = left.filter((_, place) => ours(place));
    const wanted = documents.filter((_, place) => ours(place));
    if (elements.length > 0)
      drift.push(...(await findDrift(viewsOf(context, index), elements, wanted)));
    left = left.slice(documents.length);
  }
  const otherSide = side === 'graph' ? ({ side: 'index', after: null } as const) : undefined;
  return {
    checked: ids.length,
    drift,
    next: next === undefined ? otherSide : { side, after: next },
  };
}

/** Goes on with the verify that was asked for, from wherever any indexer left it. */
export async function verify(context: Context, id: string): Promise<void> {
  const { sql, source, settings, signal } = context;
  await beginScheduledRepair(sql, id);
  for (const end = performance.now() + TURN_MS; !signal.aborted && performance.now() < end;) {
    const began = performance.now();
    const [index, open] = [await readIndex(sql, id), await readOpenVerify(sql, id)];
    if (index?.phase !== 'ready' || !open) return;
    if (open.total === null)
      await startVerify(sql, id, open.id, 2 * (await source.count(index, signal)));
    try {
      const page = await checkPage(context, index, open);
      const counted = await advanceVerify(sql, index, open, page);
      const dueAt = began + (1000 * page.checked) / settings.verifyRate;
      await pause(Math.max(0, dueAt - performance.now()), signal);
      if (!counted) return;
    } catch (error) {
      if (!(error instanceof IndexMissingError)) throw error;
      return markMissing(sql, index);
    }
  }
}
