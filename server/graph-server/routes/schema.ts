import { z } from 'zod';
import type { GraphName } from '../../contract/names.ts';
import { purgeElements } from '../../store/graph-data/purge.ts';
import { showIndexes } from '../../store/graph-data/schema-document.ts';
import type { SchemaDocument, Section } from '../../store/graph-data/schema-document.ts';
import { notImplemented } from '../errors.ts';
import { actionQuery, noQuery, parseInput, repeated } from '../input.ts';
import { getElement, removeElement } from '../schema/edit.ts';
import { amendFromBody, createFromBody, showElement } from '../schema/native.ts';
import type { Commit, ServedGraph, View } from '../served-graph.ts';
import type { GraphRoute } from './route.ts';

const SECTIONS = ['propertykeys', 'vertexlabels', 'edgelabels'] as const;

/** HugeGraph's way to say that the work is done, and there is no task to wait for. */
const NO_TASK = { task_id: 0 };

const wholeQuery = z.strictObject({ format: z.enum(['json', 'groovy']).default('json') });
const listQuery = z.strictObject({ names: repeated.optional() });

function showSection(schema: SchemaDocument, section: Section, names?: string[]): object[] {
  const elements = names?.map((name) => getElement(schema, section, name)) ?? schema[section];
  return elements.map((element) => showElement(section, element));
}

export function schemaRoutes(
  onChange: (graph: GraphName) => void,
  signal: AbortSignal,
): GraphRoute[] {
  async function alter<T>(
    graph: ServedGraph,
    work: (draft: SchemaDocument, view: View) => T | Promise<T>,
    commit?: Commit,
  ): Promise<T> {
    const result = await graph.alter(work, commit);
    onChange(graph.ref);
    return result;
  }

  function sectionRoutes(section: Section): GraphRoute[] {
    const path = `/schema/${section}`;
    const isKey = section === 'propertykeys';
    const written = (element: SchemaDocument[Section][number]): object => {
      const shown = showElement(section, element);
      return isKey ? { property_key: shown, ...NO_TASK } : shown;
    };
    return [
      {
        method: 'GET',
        path,
        async answer({ graph, query }) {
          const { names } = parseInput(listQuery, query, 'query');
          return { [section]: showSection((await graph.schema()).document, section, names) };
        },
      },
      {
        method: 'GET',
        path: `${path}/:item`,
        async answer({ graph, item, query }) {
          parseInput(noQuery, query, 'query');
          return showElement(section, getElement((await graph.schema()).document, section, item));
        },
      },
      {
        method: 'POST',
        path,
        status: isKey ? 202 : 201,
        async answer({ graph, query, body }) {
          parseInput(noQuery, query, 'query');
          return written(await alter(graph, (draft) => createFromBody(draft, section, body)));
        },
      },
      {
        method: 'PUT',
        path: `${path}/:item`,
        status: isKey ? 202 : 200,
        async answer({ graph, item, query, body }) {
          const target = { section, name: item, ...parseInput(actionQuery, query, 'query') };
          return written(await alter(graph, (draft) => amendFromBody(draft, target, body)));
        },
      },
      {
        method: 'DELETE',
        path: `${path}/:item`,
        status: 202,
        async answer({ graph, item, query, commit }) {
          parseInput(noQuery, query, 'query');
          await alter(
            graph,
            async (draft, view) => {
              const { id } = removeElement(draft, section, item);
              const kind = section === 'vertexlabels' ? 'vertex' : 'edge';
              if (!isKey) await purgeElements(view, { kind, label: id }, signal);
            },
            commit,
          );
          return NO_TASK;
        },
      },
    ];
  }

  return [
    ...SECTIONS.flatMap(sectionRoutes),
    {
      method: 'GET',
      path: '/schema',
      async answer({ graph, query }) {
        if (parseInput(wholeQuery, query, 'query').format === 'groovy')
          throw notImplemented('a schema as Groovy');
        const { document } = await graph.schema();
        const lists = SECTIONS.map((section) => [section, showSection(document, section)] as const);
        return { ...Object.fromEntries(lists), indexlabels: [], ...showIndexes(document) };
      },
    },
    {
      method: 'GET',
      path: '/schema/indexlabels',
      answer: ({ graph }) => graph.schema().then(() => ({ indexlabels: [] })),
    },
  ];
}
