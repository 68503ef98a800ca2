import { sameDocument } from '../search/backend.ts';
import type { Document } from '../search/backend.ts';
import type { Drift, DriftKind } from '../store/index-work/rows.ts';

type Documents = (Document | null)[];

/** Three views of the same elements. Each call reads anew. */
export interface Views {
  graph(ids: string[]): Promise<Documents>;
  index(ids: string[]): Promise<Documents>;
  queued(ids: string[]): Promise<Set<string>>;
}

function driftOf(wanted: Document | null, held: Document | null): DriftKind | undefined {
  if (sameDocument(wanted, held)) return undefined;
  return held === null ? 'missing' : wanted === null ? 'orphaned' : 'stale';
}

/** A difference must be seen again this often, with nothing queued before and after, to be drift. */
const CONFIRMATIONS = 2;

/**
 * Where the index differs from `wanted`, and no work under way explains it. The graph goes on changing, so
 * a difference counts only if both sides stay exactly as they were while the queue has nothing for it.
 */
export async function findDrift(views: Views, ids: string[], wanted: Documents): Promise<Drift[]> {
  const first = await views.index(ids);
  let suspects = ids.flatMap((element, place) => {
    const [graph = null, index = null] = [wanted[place], first[place]];
    const kind = driftOf(graph, index);
    return kind ? [{ element, kind, graph, index }] : [];
  });
  for (let round = 0; round < CONFIRMATIONS && suspects.length > 0; round++) {
    const elements = suspects.map(({ element }) => element);
    const before = await views.queued(elements);
    const held = await views.index(elements);
    const now = await views.graph(elements);
    const after = await views.queued(elements);
    suspects = suspects.filter(
      ({ element, graph, index }, place) =>
        !before.has(element) &&
        !after.has(element) &&
        sameDocument(index, held[place] ?? null) &&
        sameDocument(graph, now[place] ?? null),
    );
  }
  return suspects.map(({ element, kind }) => ({ element, kind }));
}
