import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { isAudited, rolesFor } from '../../contract/api/access.ts';
import { limits } from '../../contract/limits.ts';
import { badInput, fieldErrors, problem } from '../../contract/api/problem.ts';
import { API_ROOT } from '../../contract/api/route.ts';
import type { Route } from '../../contract/api/route.ts';
import { routes } from '../../contract/routes.ts';
import type { RouteName } from '../../contract/routes.ts';
import { messageOf } from '../../runtime/errors.ts';
import { requireRole } from '../access/gate.ts';
import type { Caller, Gate } from '../access/gate.ts';
import { authorizeBody } from '../access/policy.ts';
import type { Trail } from '../access/trail.ts';
import { Waits } from '../access/waits.ts';
import type { Call, Context, Handlers } from '../context.ts';
import { problemFor } from './problems.ts';
import { GUARDED } from './public-routes.ts';

function parseJson(bytes: Buffer): unknown {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw badInput([{ field: 'body', rule: 'must be UTF-8' }]);
  }
  if (text.trim() === '') return undefined;
  const refuseProto = (key: string, value: unknown): unknown => {
    if (key === '__proto__') throw new Error('"__proto__" cannot be a name');
    return value;
  };
  try {
    return JSON.parse(text, /__proto__|\\u/.test(text) ? refuseProto : undefined);
  } catch (error) {
    // The parser quotes the text around a mistake, which may hold a secret.
    throw badInput([
      {
        field: 'body',
        rule: `must be valid JSON: ${messageOf(error).replace(/, (\.\.\.)?".*$/s, '')}`,
      },
    ]);
  }
}

function schemaOf(name: string, route: Route): FastifySchema {
  const failure = {
    description: 'A problem',
    content: { 'application/problem+json': { schema: problem } },
  };
  const parts = {
    params: route.params,
    querystring: route.query,
    headers: route.headers,
    body: route.body,
  };
  return {
    operationId: name,
    summary: route.summary,
    ...(route.description && { description: route.description }),
    tags: [route.role],
    ...Object.fromEntries(Object.entries(parts).filter(([, schema]) => schema)),
    response: {
      ...Object.fromEntries((route.statuses ?? [200]).map((status) => [status, route.response])),
      default: failure,
    },
  };
}

function bodyLimitOf({ role, holdsSchemas }: Route): number {
  if (role === 'agent') return limits.reportBytes;
  return holdsSchemas ? limits.schemaBytes : limits.bodyBytes;
}

/** The generator calls every body required. */
function markOptionalBodies<Document extends { paths?: object }>(document: Document): Document {
  type Operation = { operationId: RouteName; requestBody?: { required: boolean } };
  const paths = Object.values(document.paths ?? {}) as Record<string, Operation>[];
  for (const { operationId, requestBody } of paths.flatMap((path) => Object.values(path))) {
    const route: Route = routes[operationId];
    if (requestBody) requestBody.required = !route.body?.safeParse(undefined).success;
  }
  return document;
}

/** Serves every route of the contract, and the OpenAPI description of the same schemas. */
export async function serveApi(
  app: FastifyInstance,
  handlers: Handlers<typeof routes>,
  context: Context & { version: string },
  { gate, trail }: { gate: Gate; trail: Trail },
  stopping: AbortSignal,
): Promise<void> {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    (_: FastifyRequest, bytes: Buffer) => Promise.resolve(bytes).then(parseJson),
  );
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart = 'request' }) => (input: unknown) => {
    const { data, error } = schema.safeParse(input ?? undefined);
    return error ? { error: badInput(fieldErrors(error, httpPart)) } : { value: data };
  });
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));

  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Graphwarden', version: context.version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
    transformObject: (document) => markOptionalBodies(jsonSchemaTransformObject(document)),
  });
  app.get(`${API_ROOT}/openapi.json`, { schema: { hide: true } }, () => app.swagger());

  const waits = new Waits();
  for (const [name, route] of Object.entries(routes) as [RouteName, Route][]) {
    const handler = handlers[name] as (request: unknown, call: Call) => Promise<unknown>;
    const callers = new WeakMap<FastifyRequest, Caller>();

    async function answer(
      request: FastifyRequest,
      reply: FastifyReply,
      signal: AbortSignal,
    ): Promise<unknown> {
      const caller = callers.get(request) as Caller;
      const { params, query, body } = request;
      try {
        authorizeBody(caller, name, body);
      } catch (error) {
        await trail.denied({ name, caller, params, body });
        throw error;
      }
      const end = isAudited(route)
        ? await trail.begin({ name, caller, params, query, body })
        : undefined;
      try {
        const call = { ...context, actor: caller.actor, caller, signal, reply };
        const result = await waits.run(caller, query, () => handler(request, call));
        end?.(reply.statusCode);
        return result;
      } catch (error) {
        end?.(problemFor(error)?.problem.status ?? 500);
        throw error;
      }
    }

    app.route({
      method: route.method,
      url: API_ROOT + route.path,
      schema: schemaOf(name, route),
      config: GUARDED,
      bodyLimit: bodyLimitOf(route),
      // Before the body is read: a stranger gets no parser's time, and no word on its input.
      async onRequest(request, reply) {
        reply.header('cache-control', 'no-store');
        const caller = await gate.admit(request.raw);
        const params = request.params as { cluster?: string };
        try {
          requireRole(caller, rolesFor(route), params.cluster);
        } catch (error) {
          if (isAudited(route)) await trail.denied({ name, caller, params });
          throw error;
        }
        callers.set(request, caller);
      },
      handler(request, reply) {
        const ended = new AbortController();
        const end = (): void => ended.abort();
        stopping.addEventListener('abort', end);
        reply.raw.once('close', end);
        return answer(request, reply, ended.signal).finally(() => {
          stopping.removeEventListener('abort', end);
          reply.raw.off('close', end);
        });
      },
    });
  }
}
