import { z } from 'zod';
import { findAdjacent } from '../../store/graph-data/reads.ts';
import { invalid } from '../errors.ts';
import { direction, flag, wholeNumber } from '../input.ts';
import { limits } from '../limits.ts';
import type { View } from '../served-graph.ts';
import { parseVertexId } from './ids.ts';
import { getElements } from './queries.ts';

const bound = wholeNumber(-1, Number.MAX_SAFE_INTEGER)
  .refine((value) => value !== 0, 'must be positive, or -1 for no bound')
  .transform((value) => (value === -1 ? Infinity : value));

export const kneighborQuery = z.strictObject({
  source: z.string('is required'),
  direction,
  label: z.string().optional(),
  max_depth: wholeNumber(1, limits.depth),
  max_degree: bound.default(10_000),
  limit: bound.default(Infinity),
  count_only: flag.default(false),
});
export const koutQuery = kneighborQuery.extend({
  nearest: flag.default(true),
  capacity: bound.default(Infinity),
});

type Walk = z.infer<typeof koutQuery>;

/**
 * The vertices at each distance from the source, which is never among them. With `nearest`, a vertex
 * appears only at its shortest distance. The walk ends once `enough` vertices are reached.
 */
async function walk(view: View, query: Walk, enough: number): Promise<string[][]> {
  const source = parseVertexId(query.source, 'source');
  const step = {
    direction: query.direction,
    label:
      query.label === undefined ? undefined : view.schema.label('edge', query.label, 'label').id,
    degree: Number.isFinite(query.max_degree) ? query.max_degree : null,
  };
  if ((await getElements(view, 'vertex', [source])).length === 0) {
    throw invalid('source', `The source vertex with id '${source.slice(1)}' does not exist`);
  }
  const capacity = Math.min(query.capacity, limits.reached);
  const excluded = new Set([source]);
  const layers: string[][] = [];
  let frontier = [source];
  let reached = 0;
  while (layers.length < query.max_depth && frontier.length > 0 && reached < enough) {
    const wanted =
      layers.length === query.max_depth - 1
        ? Math.min(query.limit, enough - reached)
        : enough - reached;
    const room = Math.min(wanted, capacity - reached + 1);
    const adjacent = await findAdjacent(view, frontier, step, room + excluded.size);
    frontier = adjacent.filter((id) => !excluded.has(id)).slice(0, room);
    reached += frontier.length;
    if (reached > capacity)
      throw invalid(
        'max_depth',
        `reaches more than ${capacity} vertices; lower it, max_degree or limit`,
      );
    if (query.nearest) frontier.forEach((id) => excluded.add(id));
    layers.push(frontier);
  }
  return layers;
}

/** The vertices within `max_depth` edges, nearest first. */
export async function kneighbor(
  view: View,
  query: z.infer<typeof kneighborQuery>,
): Promise<string[]> {
  return (await walk(view, { ...query, nearest: true, capacity: Infinity }, query.limit)).flat();
}

/** The vertices exactly `max_depth` edges away. */
export async function kout(view: View, query: Walk): Promise<string[]> {
  return (await walk(view, query, Infinity))[query.max_depth - 1] ?? [];
}
