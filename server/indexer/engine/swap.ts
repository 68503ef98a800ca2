/**
 * Writing to an index that the engine writes too, with no versions of ours. The index is read before the
 * graph, and a write holds only if the document is still the one that was read. So no write puts an older
 * state over a newer one. Two races remain, and the outcome's `recheck` is for both:
 * - The engine's delta for a commit that we have read lands after our whole document, and repeats a list's value.
 * - There was no document, and the engine deletes the element before we create one.
 */
import type { Wanted } from '../../engines/source.ts';
import { messageOf } from '../../runtime/errors.ts';
import { withDeadline } from '../../runtime/pause.ts';
import { IndexMissingError, SearchUnavailableError } from '../../search/backend.ts';
import type { Outcome } from '../../search/backend.ts';
import { sameFields } from '../../search/engine-document.ts';
import type { HeldDocument, Swap } from '../../search/opensearch/engine-indexes.ts';
import { DONE } from '../../search/parcels.ts';
import { LEASE_RAN_OUT } from '../documents.ts';

/** So many are read, compared and written together. The fewer, the shorter the time for a conflict. */
export const IDS_AT_ONCE = 1000;
const CONFLICT_ROUNDS = 3;
const WRITTEN: Outcome = { result: 'done', recheck: true };

export interface Sides {
  held(ids: string[], signal: AbortSignal): Promise<(HeldDocument | null)[]>;
  /** For the first of `ids`, at least one. */
  wanted(ids: string[], signal: AbortSignal): Promise<Wanted[]>;
  swap(swaps: Swap[], signal: AbortSignal): Promise<Outcome[]>;
  /** Opens the way for writes, and says whether the index is provably the engine's. */
  attach(signal: AbortSignal): Promise<boolean>;
}

/** One outcome for each of the first of `ids`. */
async function swapOnce(sides: Sides, ids: string[], signal: AbortSignal): Promise<Outcome[]> {
  const before = await sides.held(ids, signal);
  const swaps: Swap[] = [];
  const decided = (await sides.wanted(ids, signal)).map((wanted, place): Outcome | undefined => {
    const [id = '', held = null] = [ids[place], before[place]];
    if (wanted && 'reason' in wanted) {
      const reason = `The element could not be read: ${wanted.reason}`;
      return { result: wanted.passing ? 'retry' : 'dead', reason };
    }
    if (sameFields(wanted, held)) return DONE;
    swaps.push({ id, held, json: wanted?.json ?? null });
    return undefined;
  });
  let written = swaps.length > 0 ? await sides.swap(swaps, signal) : [];
  if (written[0]?.result === 'missing' && (await sides.attach(signal)))
    written = await sides.swap(swaps, signal);
  let next = 0;
  return decided.map((outcome) => {
    if (outcome) return outcome;
    const answer = written[next++] ?? { result: 'missing' };
    return answer.result === 'done' ? WRITTEN : answer;
  });
}

async function swapUntilAgreed(
  sides: Sides,
  ids: string[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const outcomes = await swapOnce(sides, ids, signal);
  for (let round = 1; round < CONFLICT_ROUNDS; round++) {
    const places = outcomes.flatMap(({ result }, place) => (result === 'conflict' ? [place] : []));
    if (places.length === 0) break;
    const contested = places.map((place) => ids[place] ?? '');
    const again = await swapOnce(sides, contested, signal);
    for (const place of places) outcomes[place] = again.shift() ?? { result: 'conflict' };
  }
  return outcomes;
}

function failureOf(error: unknown): Outcome {
  if (error instanceof IndexMissingError) return { result: 'missing' };
  const side = error instanceof SearchUnavailableError ? '' : 'The graph could not be read: ';
  return { result: 'retry', reason: side + messageOf(error) };
}

/** As `Documents.write`. It stops at the first part that fails, and when half of its time has gone. */
export async function swapDocuments(
  sides: Sides,
  ids: string[],
  deadline: number,
  signal: AbortSignal,
): Promise<Outcome[]> {
  const leftMs = Math.floor(deadline - performance.now());
  if (leftMs <= 0) return ids.map(() => ({ result: 'retry', reason: LEASE_RAN_OUT }));
  const outcomes: Outcome[] = [];
  await withDeadline(leftMs, signal, async (within) => {
    do {
      const part = ids.slice(outcomes.length, outcomes.length + IDS_AT_ONCE);
      const answers = await swapUntilAgreed(sides, part, within).catch((error: unknown) =>
        part.map(() => failureOf(error)),
      );
      outcomes.push(...answers);
      if (answers.some(({ result }) => result === 'retry' || result === 'missing')) return;
    } while (outcomes.length < ids.length && performance.now() < deadline - leftMs / 2);
  });
  return outcomes;
}
