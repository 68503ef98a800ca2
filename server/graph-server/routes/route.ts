import type { FastifyInstance } from 'fastify';
import {
  NOTICE_HEADER,
  UID_HEADER,
  WRITE_TOKEN_HEADER,
} from '../../contract/api/answer-headers.ts';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { BoundGraphs } from '../bound-graphs.ts';
import { noSuchGraph } from '../errors.ts';
import type { Commit, ServedGraph } from '../served-graph.ts';

/** As in HugeGraph, a path without a graph space means the default one. */
export const GRAPH_LISTS = ['/graphspaces/:space/graphs', '/graphs'];

export function graphNameOf(params: unknown): GraphName {
  const { space = DEFAULT_SPACE, graph = '' } = params as { space?: string; graph?: string };
  return { space, name: graph };
}

export interface GraphCall {
  graph: ServedGraph;
  /** The path's `:item`: an element's id, or a name in the schema. */
  item: string;
  query: unknown;
  body: unknown;
  /** To be passed to a write, so that the answer can tell of its index work. */
  commit: Commit;
}

/** A route under a graph's path. */
export interface GraphRoute {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  status?: number;
  answer(call: GraphCall): Promise<unknown>;
}

/** A notice quotes users' names and a backend's words. */
function asHeader(words: string): string {
  return words.slice(0, 600).replace(/[^ -~]/gu, '?');
}

export function addGraphRoutes(
  app: FastifyInstance,
  graphs: BoundGraphs,
  routes: GraphRoute[],
): void {
  for (const list of GRAPH_LISTS) {
    for (const route of routes) {
      app.route<{ Params: { item?: string } }>({
        method: route.method,
        url: `${list}/:graph${route.path}`,
        async handler({ params, query, body }, reply) {
          const name = graphNameOf(params);
          const graph = graphs.get(name);
          if (!graph) throw noSuchGraph(name.name);
          const commit: Commit = {};
          const answer = await route.answer({
            graph,
            item: params.item ?? '',
            query,
            body,
            commit,
          });
          if (commit.token !== undefined) reply.header(WRITE_TOKEN_HEADER, commit.token);
          if (commit.notice !== undefined) reply.header(NOTICE_HEADER, asHeader(commit.notice));
          return reply
            .code(commit.notice === undefined ? (route.status ?? 200) : 202)
            .header(UID_HEADER, graph.ref.uid)
            .send(answer);
        },
      });
    }
  }
}
