import { z } from 'zod';
import type { ElementKind, ElementRow } from '../../store/graph-data/rows.ts';
import { parseVertexId, showVertexId } from '../data/ids.ts';
import {
  addEdges,
  addVertices,
  distinct,
  edgeBody,
  removeElement,
  updateBodies,
  updateElement,
  vertexBody,
} from '../data/mutations.ts';
import type { Batch } from '../data/mutations.ts';
import { kneighbor, kneighborQuery, kout, koutQuery } from '../data/neighbours.ts';
import { getElements, listElements, listQueries } from '../data/queries.ts';
import { noSuchElement, PLURALS, showId, showRow } from '../data/show.ts';
import { mergeDrafts, updateStrategies } from '../data/strategies.ts';
import type { UpdateStrategies } from '../data/strategies.ts';
import { actionQuery, bodyOf, flag, noQuery, parseInput, repeated } from '../input.ts';
import { limits } from '../limits.ts';
import type { View } from '../served-graph.ts';
import type { GraphRoute } from './route.ts';

/** Ends are checked whatever `check_vertex` says, so that no edge dangles. */
const batchQueries = { vertex: noQuery, edge: z.strictObject({ check_vertex: flag.optional() }) };
const deleteQuery = z.strictObject({ label: z.string().optional() });
const idsQuery = z.strictObject({ ids: repeated });

function creationRoutes<Body>(
  kind: ElementKind,
  form: z.ZodType<Body>,
  add: (view: View, batch: Batch<Body>) => Promise<ElementRow[]>,
): GraphRoute[] {
  const plural = PLURALS[kind];
  const path = `/graph/${plural}`;
  // The size is judged first, so that an oversize batch costs no more than its parsing.
  const batchForm = z
    .custom(
      (list) => Array.isArray(list) && list.length > 0 && list.length <= limits.batch,
      `must be a list of 1 to ${limits.batch} ${plural}`,
    )
    .pipe(z.array(form));
  const updateForm = bodyOf({
    [plural]: batchForm,
    update_strategies: updateStrategies,
    check_vertex: z.boolean().optional(),
    create_if_not_exist: z.literal(true, 'must be true').optional(),
  }) as z.ZodType<Record<typeof plural, Body[]> & { update_strategies: UpdateStrategies }>;
  return [
    {
      method: 'POST',
      path,
      status: 201,
      answer({ graph, query, body, commit }) {
        parseInput(noQuery, query, 'query');
        const elements = [parseInput(form, body, 'body')];
        return graph.write(async (view) => {
          const rows = await add(view, { elements, at: (_, field) => field });
          return rows.map((row) => showRow(view.schema, kind, row))[0];
        }, commit);
      },
    },
    {
      method: 'POST',
      path: `${path}/batch`,
      status: 201,
      async answer({ graph, query, body, commit }) {
        parseInput<unknown>(batchQueries[kind], query, 'query');
        const elements = parseInput(batchForm, body, 'body');
        const rows = await graph.write(
          (view) => add(view, { elements, at: (place, field) => `${place}.${field}` }),
          commit,
        );
        return rows.map((row) => showId(kind, row.id));
      },
    },
    {
      method: 'PUT',
      path: `${path}/batch`,
      answer({ graph, query, body, commit }) {
        parseInput(noQuery, query, 'query');
        const { [plural]: elements, update_strategies } = parseInput(updateForm, body, 'body');
        // It has the graph alone: a row that does not exist yet cannot be locked.
        return graph.alter(async (_, view) => {
          const rows = await add(view, {
            elements,
            at: (place, field) => `${plural}.${place}.${field}`,
            revise: (drafts) => mergeDrafts(view, kind, update_strategies, drafts),
          });
          return { [plural]: distinct(rows).map((row) => showRow(view.schema, kind, row)) };
        }, commit);
      },
    },
  ];
}

function accessRoutes(kind: ElementKind): GraphRoute[] {
  const path = `/graph/${PLURALS[kind]}`;
  const parseId = (written: string, field: string): string =>
    kind === 'vertex' ? parseVertexId(written, field) : written;
  return [
    {
      method: 'GET',
      path,
      answer({ graph, query }) {
        const asked = parseInput(listQueries[kind], query, 'query');
        return graph.read((view) => listElements(view, kind, asked));
      },
    },
    {
      method: 'GET',
      path: `${path}/:item`,
      answer({ graph, item, query }) {
        parseInput(noQuery, query, 'query');
        const id = parseId(item, 'id');
        return graph.read(async (view) => {
          const [row] = await getElements(view, kind, [id]);
          if (!row) throw noSuchElement(kind, id);
          return showRow(view.schema, kind, row);
        });
      },
    },
    {
      method: 'GET',
      path: `/traversers/${PLURALS[kind]}`,
      answer({ graph, query }) {
        const ids = parseInput(idsQuery, query, 'query').ids.map((id) => parseId(id, 'ids'));
        return graph.read(async (view) => {
          const rows = await getElements(view, kind, ids);
          return { [PLURALS[kind]]: rows.map((row) => showRow(view.schema, kind, row)) };
        });
      },
    },
    {
      method: 'PUT',
      path: `${path}/:item`,
      answer({ graph, item, query, body, commit }) {
        const target = {
          kind,
          id: parseId(item, 'id'),
          ...parseInput(actionQuery, query, 'query'),
        };
        const change = parseInput(updateBodies[kind], body, 'body');
        return graph.write(
          async (view) => showRow(view.schema, kind, await updateElement(view, target, change)),
          commit,
        );
      },
    },
    {
      method: 'DELETE',
      path: `${path}/:item`,
      status: 204,
      answer({ graph, item, query, commit }) {
        const { label } = parseInput(deleteQuery, query, 'query');
        const id = parseId(item, 'id');
        return graph.write((view) => removeElement(view, kind, id, label), commit);
      },
    },
  ];
}

function traversalRoute<Query extends { count_only: boolean }>(
  name: string,
  form: z.ZodType<Query>,
  traverse: (view: View, query: Query) => Promise<string[]>,
): GraphRoute {
  return {
    method: 'GET',
    path: `/traversers/${name}`,
    async answer({ graph, query }) {
      const asked = parseInput(form, query, 'query');
      const ids = await graph.read((view) => traverse(view, asked));
      return asked.count_only ? { vertices_size: ids.length } : { vertices: ids.map(showVertexId) };
    },
  };
}

export const elementRoutes: GraphRoute[] = [
  ...creationRoutes('vertex', vertexBody, addVertices),
  ...creationRoutes('edge', edgeBody, addEdges),
  ...accessRoutes('vertex'),
  ...accessRoutes('edge'),
  traversalRoute('kneighbor', kneighborQuery, kneighbor),
  traversalRoute('kout', koutQuery, kout),
];
