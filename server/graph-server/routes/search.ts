import { kindOf } from '../../store/index-work/rows.ts';
import { getElements } from '../data/queries.ts';
import { showRow } from '../data/show.ts';
import { ApiError } from '../errors.ts';
import { parseInput } from '../input.ts';
import { readSearch, searchQuery } from '../search/query.ts';
import type { GraphRoute } from './route.ts';

/** The index gives ids, and the graph their elements: what is shown is current, and what is gone is left out. */
export const searchRoute: GraphRoute = {
  method: 'GET',
  path: '/search/:item',
  async answer({ graph, item, query }) {
    const asked = parseInput(searchQuery, query, 'query');
    const schema = await graph.schema();
    const index = schema.document.searchindexes?.find(({ name }) => name === item);
    if (!index) throw new ApiError('notFound', `search index with name '${item}' does not exist`);
    const { ids, next, complete } = await graph.indexes.search(
      schema,
      index,
      readSearch(schema, index, asked),
      {
        token: asked.token,
        waitMs: asked.timeout,
      },
    );
    const kind = kindOf(index.definition);
    const elements = await graph.read(async (view) =>
      (await getElements(view, kind, ids, 'limit')).map((row) => showRow(view.schema, kind, row)),
    );
    return { [index.definition.on]: elements, page: next ?? null, complete };
  },
};
