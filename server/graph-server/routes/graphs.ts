import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Api } from '../../client/api.ts';
import { DEFAULT_SPACE, graphName, newGraphName, spaceName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import type { ProblemCode } from '../../contract/api/problem.ts';
import { graphConfig } from '../../contract/schema/spec.ts';
import { purgeGraph } from '../../store/graph-data/purge.ts';
import type { BoundGraphs } from '../bound-graphs.ts';
import { ApiError, notImplemented } from '../errors.ts';
import type { ErrorKind } from '../errors.ts';
import { noQuery, parseInput } from '../input.ts';
import { addGraphRoutes, GRAPH_LISTS, graphNameOf } from './route.ts';

const BACKEND = 'postgresql';

/** The release of HugeGraph whose routes these are. Clients choose their paths by it. */
const VERSIONS = { version: 'v1', core: '1.7.0', gremlin: '3.5.1', api: '0.71.0.0' };

function confirmation(words: string): z.ZodType {
  return z.strictObject({ confirm_message: z.literal(words, `must be "${words}"`) });
}

const dropQuery = confirmation("I'm sure to drop the graph");
const clearQuery = confirmation("I'm sure to delete all data");
const createQuery = z.strictObject({ clone_graph_name: z.string().optional() });
const newName = z.object({ space: spaceName, name: newGraphName });
const anyName = z.object({ space: spaceName, name: graphName });

const PROBLEM_KINDS: Partial<Record<ProblemCode, ErrorKind>> = {
  unauthorized: 'unauthorized',
  forbidden: 'forbidden',
  'rate-limited': 'rateLimited',
  'too-large': 'tooLarge',
  internal: 'internal',
  'replica-failed': 'replicaFailed',
  unavailable: 'unavailable',
  timeout: 'timeout',
};

function inHugeGraphTerms(error: unknown): never {
  throw isProblem(error)
    ? new ApiError(PROBLEM_KINDS[error.problem.code] ?? 'invalid', error.message)
    : error;
}

export interface GraphsContext {
  cluster: string;
  graphs: BoundGraphs;
  apiFor: (request: IncomingMessage) => Api;
}

/** Graphs as a whole. Creates and drops are the coordinator's, so that every replica follows. */
export function addGraphsRoutes(
  app: FastifyInstance,
  { cluster, graphs, apiFor }: GraphsContext,
  signal: AbortSignal,
): void {
  app.get('/versions', () => ({ versions: VERSIONS }));
  app.get('/graphspaces', () => ({
    graphSpaces: [...new Set([DEFAULT_SPACE, ...graphs.names().map(({ space }) => space)])].sort(),
  }));

  for (const list of GRAPH_LISTS) {
    app.get(list, (request) => {
      const { space } = graphNameOf(request.params);
      const inSpace = graphs.names().filter((graph) => graph.space === space);
      return { graphs: inSpace.map(({ name }) => name).sort() };
    });

    app.post(`${list}/:graph`, async (request, reply) => {
      if (parseInput(createQuery, request.query, 'query').clone_graph_name)
        throw notImplemented('cloning a graph');
      const { space, name } = parseInput(newName, graphNameOf(request.params), 'query');
      const config = parseInput(graphConfig, request.body ?? {}, 'body');
      const params = { cluster, space, name };
      // The coordinator would take the same create twice, and HugeGraph does not.
      const headers = { 'idempotency-key': randomUUID() };
      await apiFor(request.raw)
        .createGraph({ params, query: { wait: 'all' }, headers, body: { config }, signal })
        .catch((error: unknown) => {
          if (isProblem(error, 'conflict') && error.problem.graph)
            throw new ApiError('existed', `The graph '${space}-${name}' has existed`);
          inHugeGraphTerms(error);
        });
      const { nickname = name, description = '' } = config;
      return reply.code(201).send({ name, nickname, backend: BACKEND, description });
    });

    app.delete(`${list}/:graph`, async (request, reply) => {
      parseInput(dropQuery, request.query, 'query');
      const { space, name } = parseInput(anyName, graphNameOf(request.params), 'query');
      await apiFor(request.raw)
        .dropGraph({ params: { cluster, space, name }, query: { wait: 'all' }, signal })
        .catch((error: unknown) => {
          if (isProblem(error, 'not-found'))
            throw new ApiError('invalid', `The graph '${name}' doesn't exist`);
          inHugeGraphTerms(error);
        });
      return reply.code(204).send();
    });
  }

  addGraphRoutes(app, graphs, [
    {
      method: 'GET',
      path: '',
      async answer({ graph, query }) {
        parseInput(noQuery, query, 'query');
        await graph.schema();
        return { name: graph.ref.name, backend: BACKEND };
      },
    },
    {
      method: 'DELETE',
      path: '/clear',
      status: 204,
      answer({ graph, query, commit }) {
        parseInput(clearQuery, query, 'query');
        return graph.alter((_, view) => purgeGraph(view, signal), commit);
      },
    },
  ]);
}
