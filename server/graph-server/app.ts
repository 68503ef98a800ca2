import Fastify from 'fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { codeOf, messageOf } from '../runtime/errors.ts';
import { guardRequest } from '../runtime/guard.ts';
import { hasMetricsToken, isScrape, serveHealth } from '../runtime/health.ts';
import type { Health } from '../runtime/health.ts';
import { createListener } from '../runtime/listen.ts';
import type { ListenSettings } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { DatabaseAwayError } from '../store/database.ts';
import { bodyTooLarge, readBody } from './body.ts';
import type { Callers } from './callers.ts';
import { ApiError, notImplemented } from './errors.ts';
import { checkStorable, writeJson } from './json.ts';
import { limits } from './limits.ts';
import type { ServerMetrics } from './metrics.ts';

const JSON_TYPE = 'application/json; charset=utf-8';
const CHALLENGE = { 'www-authenticate': 'Basic realm="graphwarden"' };

/** PostgreSQL rolled the transaction back, or gave up on a lock or a statement, and may take it later. */
const TRY_AGAIN = /^(40|55P03|57014)/;

function explain(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error;
  const cause = error instanceof DatabaseAwayError ? error.cause : error;
  const code = String(codeOf(cause));
  if (TRY_AGAIN.test(code))
    return new ApiError('unavailable', `Nothing was changed; try again: ${messageOf(cause)}`);
  if (error instanceof DatabaseAwayError) {
    return new ApiError(
      'unavailable',
      `${error.message}. A write may or may not have been committed.`,
    );
  }
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') return bodyTooLarge();
  if (code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return new ApiError('mediaType', 'Content-Type: must be application/json');
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  return status < 500 ? new ApiError('invalid', messageOf(error)) : undefined;
}

/** A Fastify that guards, reads, answers and fails as HugeGraph's clients expect. It has no routes yet. */
export function createApp(
  {
    listener,
    callers,
    health,
    metrics,
    log,
  }: {
    listener: ListenSettings;
    callers: Callers;
    health: Health;
    metrics: ServerMetrics;
    log: Log;
  },
  signal: AbortSignal,
): FastifyInstance {
  function fail(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    let known = explain(error);
    if (!known && signal.aborted) known = new ApiError('unavailable', 'This server is stopping.');
    if (!known)
      log.error(
        { err: error, method: request.method, route: request.routeOptions.url },
        'a request failed',
      );
    const { status, body } =
      known ?? new ApiError('internal', 'The server failed; its log has the cause.');
    if (status === 503 || status === 429) reply.header('retry-after', '1');
    if (status === 401) reply.headers(CHALLENGE);
    // Fastify would close the connection, and a client that is still sending would see only that.
    if (status === 413) reply.header('connection', 'keep-alive');
    reply.code(status).type(JSON_TYPE).send(writeJson(body));
  }

  let open = 0;
  const app = Fastify({
    bodyLimit: limits.bodyBytes,
    // An id of the greatest length, with every byte escaped.
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 8192 },
    frameworkErrors: fail,
    serverFactory: (handle) =>
      createListener(
        listener,
        { keepAliveTimeout: 65_000, requestTimeout: 60_000 },
        (request, response) => {
          const refusal = guardRequest(request.headers, listener.allowedHosts);
          if (refusal !== undefined) {
            const { status, body } = new ApiError('forbidden', refusal);
            response.writeHead(status, { 'content-type': JSON_TYPE }).end(writeJson(body));
          } else if (isScrape(request) || !serveHealth(request, response, health)) {
            open++;
            response.once('close', () => open--);
            handle(request, response);
          }
        },
      ),
  });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    (request: FastifyRequest, bytes: Buffer) =>
      readBody(bytes, request.headers['content-encoding']),
  );
  app.setReplySerializer(writeJson);
  app.setErrorHandler(fail);
  app.addHook('onRequest', async ({ raw, routeOptions }, reply) => {
    // The gateway asks this with no credentials, to learn whether the server answers.
    if (routeOptions.url === '/versions') return;
    if (!isScrape(raw)) return callers.admit(raw);
    if (!hasMetricsToken(raw, listener)) await callers.admitOnLastReading(raw);
    if (serveHealth(raw, reply.raw, health)) reply.hijack();
  });
  // Before the body is read: a route that is lacking gets its 501 whatever was sent to it.
  app.addHook('onRequest', (request, _reply, done) => {
    if (request.is404) throw notImplemented(`${request.method} ${request.url.split('?')[0]}`);
    if (open > limits.openRequests)
      throw new ApiError(
        'unavailable',
        `This server has ${limits.openRequests} requests open. Try again.`,
      );
    checkStorable(request.params, 'path');
    checkStorable(request.query, 'query');
    done();
  });
  app.addHook('onResponse', (request, reply, done) => {
    if (isScrape(request.raw)) return done();
    const route = request.routeOptions.url?.replace(/^(\/graphspaces\/:space)?\/graphs/, '/graphs');
    metrics.seconds.observe(
      {
        method: route ? request.method : 'other',
        route: route ?? 'other',
        status: reply.statusCode,
      },
      reply.elapsedTime / 1000,
    );
    done();
  });
  return app;
}
