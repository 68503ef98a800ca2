import type { EngineSource, Unreadable, Wanted } from '../../engines/source.ts';
import { isBlank, sameFields } from '../../search/engine-document.ts';
import type { Fields } from '../../search/engine-document.ts';
import type { EngineIndexes } from '../../search/opensearch/engine-indexes.ts';
import type { EngineIndex } from '../../store/index-work/rows.ts';
import type { Documents } from '../documents.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { Log } from '../../runtime/log.ts';
import { Slots } from '../../runtime/slots.ts';
import { attach } from './ownership.ts';
import { IDS_AT_ONCE, swapDocuments } from './swap.ts';

/** A stock server has as many script threads as cores, and its own callers need them. */
const SCRIPTS_AT_ONCE = 4;
/** A verify holds this much of one side's documents at a time. */
const PAGE_CHARACTERS = 16 << 20;
/** After a sweep has failed, an index is read by id for this long: each failure may take a script's whole deadline. */
const UNSWEPT_MS = 10 * 60_000;
/** The place after a scan's last page. */
const END = 'end';

type Seen = Fields | Unreadable;

function same(a: Seen | null, b: Seen | null): boolean {
  const reasonOf = (one: Seen | null): string | undefined =>
    one && 'reason' in one ? one.reason : undefined;
  if (reasonOf(a) !== undefined || reasonOf(b) !== undefined) return reasonOf(a) === reasonOf(b);
  return sameFields(a as Fields | null, b as Fields | null);
}

/** Indexes that an engine owns and also writes. `lookAgain` has a graph's indexes inspected anew. */
export function engineDocuments(
  source: EngineSource,
  indexes: EngineIndexes,
  lookAgain: (graph: string) => void,
  log: Log,
): Documents<EngineIndex, Seen> {
  const scripts = new Slots(SCRIPTS_AT_ONCE);
  const unswept = new Set<string>();
  const read = (
    { definition }: EngineIndex,
    ids: string[],
    signal: AbortSignal,
  ): Promise<Wanted[]> => scripts.use(() => source.read(definition, ids, signal));

  /** For the first of `ids`, at least one. An element that storage fails on, while it gives others, is unreadable. */
  async function readPastFaults(
    index: EngineIndex,
    ids: string[],
    signal: AbortSignal,
  ): Promise<Wanted[]> {
    for (let count = ids.length; ; count = Math.ceil(count / 8)) {
      const some = await read(index, ids.slice(0, count), signal).catch((): Wanted[] => []);
      const sound = some.filter((one) => !(one && 'reason' in one && one.passing));
      if (sound.length > 0) return sound;
      await scripts.use(() => source.scan(index.definition, { limit: 1 }, signal));
      if (count === 1) return [{ reason: 'The storage fails to give it.', passing: false }];
    }
  }

  return {
    // Each page with a difference waits for writes to settle, so pages are large.
    verifyPage: 5000,
    settleMs: 1000,
    // Each batch runs a script on a server, and takes that thread and its time from the clients.
    gatherMs: 1000,

    write: (index, { elements }, deadline, signal) =>
      swapDocuments(
        {
          held: (ids, within) => indexes.get(index.definition.engine.index, ids, within),
          wanted: (ids, within) => read(index, ids, within),
          swap: (swaps, within) =>
            indexes.swap(index.definition.engine.index, index.id, swaps, within),
          attach: (within) => attach(source, indexes, index, within),
        },
        elements,
        deadline,
        signal,
      ),

    /** An element that can never be read differs from any document, so a repair makes it a dead letter. */
    async wanted(index, ids, signal) {
      const all: Wanted[] = [];
      for (let room = PAGE_CHARACTERS; all.length < ids.length && room > 0;) {
        for (const one of await readPastFaults(
          index,
          ids.slice(all.length, all.length + IDS_AT_ONCE),
          signal,
        )) {
          if (one && 'json' in one) room -= one.json.length;
          all.push(one);
        }
      }
      return all;
    },

    async held({ definition }, ids, signal) {
      const all: (Fields | null)[] = [];
      while (all.length < ids.length) {
        const some = ids.slice(all.length, all.length + IDS_AT_ONCE);
        for (const one of await indexes.get(definition.engine.index, some, signal))
          all.push(one && isBlank(one) ? null : one);
      }
      return all;
    },

    same,
    count: ({ definition }, signal) => indexes.count(definition.engine.index, signal),

    async scanGraph({ definition }, page, signal) {
      if (page.after === END) return { ids: [] };
      return { ...(await scripts.use(() => source.scan(definition, page, signal))), last: END };
    },

    // One element that cannot be read fails a sweep. Reading by id gets past it, and tells of any other fault.
    async sweepGraph({ id, definition }, page, signal) {
      if (unswept.has(id)) return undefined;
      return scripts
        .use(() => source.sweep(definition, page, signal))
        .catch((error: unknown) => {
          signal.throwIfAborted();
          const about = { index: definition.engine.index, reason: messageOf(error) };
          log.warn(
            about,
            'a range query failed, so verifies read by id for a while, which is slower',
          );
          unswept.add(id);
          setTimeout(() => unswept.delete(id), UNSWEPT_MS).unref();
          return undefined;
        });
    },
    scanIndex: ({ definition }, page, signal) =>
      indexes.scan(definition.engine.index, page, signal),

    missing({ graph }) {
      lookAgain(graph);
      return Promise.resolve();
    },

    drop: (id, signal) => indexes.detach(id, signal),
  };
}
