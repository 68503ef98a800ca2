import { z } from 'zod';
import { findElements } from '../../store/graph-data/reads.ts';
import type { ElementKind, ElementRow } from '../../store/graph-data/rows.ts';
import { invalid } from '../errors.ts';
import { direction, flag, wholeNumber } from '../input.ts';
import { limits } from '../limits.ts';
import type { View } from '../served-graph.ts';
import { readFilter } from './filter.ts';
import { parseVertexId } from './ids.ts';
import { PLURALS, showRow } from './show.ts';

const vertexQuery = z.strictObject({
  label: z.string().optional(),
  properties: z.string().optional(),
  keep_start_p: flag.default(false),
  offset: wholeNumber(0, 2 ** 31).default(0),
  page: z.string().optional(),
  limit: wholeNumber(-1, limits.page).default(100),
});
const edgeQuery = vertexQuery.extend({ vertex_id: z.string().optional(), direction });

type ListQuery = z.infer<typeof vertexQuery> & Partial<z.infer<typeof edgeQuery>>;
export const listQueries: Record<ElementKind, z.ZodType<ListQuery>> = {
  vertex: vertexQuery,
  edge: edgeQuery,
};

/** A page's token is the last id before it, so a page neither skips nor repeats amid writes. */
function pageToken(id: string): string {
  return Buffer.from(id).toString('base64url');
}

function readPageToken(token: string): string {
  const id = Buffer.from(token, 'base64url').toString();
  if (!/^[SLU][^\0]*$/.test(id) || pageToken(id) !== token)
    throw invalid('page', 'must be empty, or the page that an earlier answer gave');
  return id;
}

export async function listElements(
  view: View,
  kind: ElementKind,
  query: ListQuery,
): Promise<object> {
  const { schema } = view;
  const { page, offset, vertex_id: vertex, direction: way = 'BOTH' } = query;
  if (page !== undefined && offset > 0) throw invalid('offset', 'cannot be given beside page');
  if (page !== undefined && query.limit === 0) throw invalid('limit', 'cannot be 0 beside page');
  const limit = query.limit === -1 ? limits.page : query.limit;
  const found = await findElements(view, kind, {
    label: query.label === undefined ? undefined : schema.label(kind, query.label, 'label').id,
    at:
      vertex === undefined
        ? undefined
        : { vertex: parseVertexId(vertex, 'vertex_id'), direction: way },
    conditions: readFilter(schema, query.properties, query.keep_start_p),
    after: page ? readPageToken(page) : undefined,
    offset,
    limit: limit + 1,
    budget: limits.pageBytes,
  });
  const rows = found.rows.slice(0, limit);
  const more = found.cut || found.rows.length > limit;
  const elements = { [PLURALS[kind]]: rows.map((row) => showRow(schema, kind, row)) };
  if (page !== undefined) {
    const last = rows.at(-1);
    return { ...elements, page: more && last ? pageToken(last.id) : null };
  }
  if (more && (query.limit === -1 || rows.length < limit)) {
    throw invalid(
      'limit',
      `finds more than ${limits.page} elements or ${limits.pageBytes} bytes; ask for them by page`,
    );
  }
  return elements;
}

/** The elements that exist, in the order of `ids`. `field` is the part of the request that chose how many. */
export async function getElements(
  view: View,
  kind: ElementKind,
  ids: string[],
  field = 'ids',
): Promise<ElementRow[]> {
  const { rows, cut } = await findElements(view, kind, {
    ids,
    limit: ids.length,
    budget: limits.pageBytes,
  });
  if (cut)
    throw invalid(
      field,
      `would give more than ${limits.pageBytes} bytes of elements; ask for fewer`,
    );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return [...new Set(ids)].flatMap((id) => byId.get(id) ?? []);
}
