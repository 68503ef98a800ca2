import type { Drift, DriftKind } from '../store/index-work/rows.ts';

/** Three views of the same elements. Each call reads anew. */
export interface Views<Document> {
  graph(ids: string[]): Promise<(Document | null)[]>;
  index(ids: string[]): Promise<(Document | null)[]>;
  queued(ids: string[]): Promise<Set<string>>;
  same(a: Document | null, b: Document | null): boolean;
  /** Waits for writes that are on their way to the index and not in the queue. */
  settle(): Promise<void>;
}

function kindOf(wanted: unknown, held: unknown): DriftKind {
  return held === null ? 'missing' : wanted === null ? 'orphaned' : 'stale';
}

/** A difference must be seen again this often, with nothing queued before and after, to be drift. */
const CONFIRMATIONS = 2;

/**
 * Where the index differs from `wanted`, and no work under way explains it. The graph goes on changing, so
 * a difference counts only if both sides stay exactly as they were while the queue has nothing for it.
 */
export async function findDrift<Document>(
  views: Views<Document>,
  ids: string[],
  wanted: (Document | null)[],
): Promise<{ drift: Drift[]; unjudged: number }> {
  let unjudged = 0;
  const first = await views.index(ids);
  let suspects = ids.flatMap((element, place) => {
    const [graph = null, index = null] = [wanted[place], first[place]];
    return views.same(graph, index) ? [] : [{ element, graph, index }];
  });
  for (let round = 0; round < CONFIRMATIONS && suspects.length > 0; round++) {
    const elements = suspects.map(({ element }) => element);
    await views.settle();
    const before = await views.queued(elements);
    const held = await views.index(elements);
    const now = await views.graph(elements);
    const after = await views.queued(elements);
    unjudged += new Set([...before, ...after]).size;
    suspects = suspects.filter(
      ({ element, graph, index }, place) =>
        !before.has(element) &&
        !after.has(element) &&
        views.same(index, held[place] ?? null) &&
        views.same(graph, now[place] ?? null),
    );
  }
  const drift = suspects.map(({ element, graph, index }) => ({
    element,
    kind: kindOf(graph, index),
  }));
  return { drift, unjudged };
}
