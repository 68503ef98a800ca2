/** Makes, fills and removes indexes. Any number of indexers may do so at once, and each step can be repeated. */
import { pause } from '../runtime/pause.ts';
import { countWork } from '../store/index-work/backlog.ts';
import {
  markCreated,
  markFilled,
  markPurged,
  purgeWork,
  readIndex,
} from '../store/index-work/catalog.ts';
import { queueFill } from '../store/index-work/enqueue.ts';
import type { AnyIndex } from '../store/index-work/rows.ts';
import type { Context } from './context.ts';

const THROTTLE_MS = 50;

/** A fill gives way after this long, so that a large or stuck one keeps no other waiting. */
export const SLICE_MS = 5000;

async function create({ sql, documents, signal }: Context, index: AnyIndex): Promise<void> {
  await documents.create?.(index, signal);
  if (await readIndex(sql, index.id))
    await markCreated(sql, index, await documents.count(index, signal));
  else await documents.drop(index.id, signal);
}

/** An element that should have no document is left out: one with its id may be another graph's. */
async function withDocuments(
  { documents, signal }: Context,
  index: AnyIndex,
  ids: string[],
): Promise<string[]> {
  const kept: string[] = [];
  for (let left = ids; left.length > 0;) {
    const wanted = await documents.wanted(index, left, signal);
    kept.push(...left.filter((_, place) => place < wanted.length && wanted[place] !== null));
    left = left.slice(wanted.length);
  }
  return kept;
}

/** Queues the graph a page at a time, staying only a few batches ahead of the drain. */
export async function build(context: Context, id: string, wakeDrain: () => void): Promise<void> {
  const { sql, documents, settings, signal } = context;
  const ahead = settings.batch * (settings.concurrency + 1);
  /** The build whose last page is queued. Elements that come after that are queued by their writers. */
  let scanned: number | undefined;
  for (const end = performance.now() + SLICE_MS; !signal.aborted && performance.now() < end;) {
    const index = await readIndex(sql, id);
    if (!index || index.phase === 'ready') return;
    if (index.phase === 'creating') {
      await create(context, index);
      wakeDrain();
      continue;
    }
    if (index.paused || index.refusal !== null) return;
    const waiting = await countWork(sql, id, 'background', { limit: ahead });
    if (scanned === index.build && waiting === 0) return markFilled(sql, index);
    if (scanned === index.build || waiting >= ahead) {
      await pause(THROTTLE_MS, signal);
      continue;
    }
    const after = index.fillAfter ?? undefined;
    const { ids, next, last } = await documents.scanGraph(
      index,
      { limit: settings.batch, after },
      signal,
    );
    const elements = index.exclusive ? ids : await withDocuments(context, index, ids);
    if (!(await queueFill(sql, index, elements, next ?? last))) return;
    if (next === undefined) scanned = index.build;
    wakeDrain();
  }
}

/** Work goes first, so that a backend that is away does not keep it. */
export async function purge(
  { sql, documents, settings, signal }: Context,
  id: string,
): Promise<void> {
  while (await purgeWork(sql, id)) signal.throwIfAborted();
  await documents.drop(id, signal);
  await markPurged(sql, id, settings.recheckMs);
}
