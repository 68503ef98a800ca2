import { STATUS_CODES } from 'node:http';
import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import Fastify from 'fastify';
import { rolesFor } from '../../contract/api/access.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { API_ROOT } from '../../contract/api/route.ts';
import type { routes } from '../../contract/routes.ts';
import { WATCH_PATH } from '../../contract/api/watch.ts';
import { guardRequest } from '../../runtime/guard.ts';
import { hasMetricsToken, isScrape, serveHealth } from '../../runtime/health.ts';
import type { Health } from '../../runtime/health.ts';
import { createListener } from '../../runtime/listen.ts';
import type { ListenSettings } from '../../runtime/listen.ts';
import type { Log } from '../../runtime/log.ts';
import { requireRole } from '../access/gate.ts';
import type { Gate } from '../access/gate.ts';
import { Trail } from '../access/trail.ts';
import { RUNBOOK_PATH, serveRunbook } from '../alerts/runbook.ts';
import type { Context, Handlers } from '../context.ts';
import { measureRequests } from '../metrics.ts';
import type { WatchHub } from '../watch/hub.ts';
import { serveApi } from './api.ts';
import { proxyPage, proxySocket, serveDashboard } from './dashboard.ts';
import { setSecurityHeaders } from './headers.ts';
import { headersOf, problemFor, sendProblem } from './problems.ts';
import { forbidUnguardedRoutes } from './public-routes.ts';

export interface ServerOptions extends ListenSettings {
  context: Context & { version: string };
  handlers: Handlers<typeof routes>;
  gate: Gate;
  hub: WatchHub;
  health: Health;
  /** Next's development server, in place of the exported pages. */
  dashboardUrl: string | undefined;
  log: Log;
}

const KEEP_ALIVE_MS = 72_000;

/** One port for the API, the watch, the dashboard and health, all behind the Host and Origin checks. */
export async function createHttpServer(
  options: ServerOptions,
  signal: AbortSignal,
): Promise<Server> {
  const { gate, hub, health, allowedHosts, log } = options;
  const next = options.dashboardUrl === undefined ? undefined : new URL(options.dashboardUrl);
  const isApi = ({ url = '' }: IncomingMessage): boolean => url.startsWith('/api/');
  const isPage = ({ url = '' }: IncomingMessage): boolean =>
    url !== RUNBOOK_PATH && !/^\/(api\/|healthz|readyz|metrics)/.test(url);

  async function admitScrape(request: IncomingMessage): Promise<void> {
    if (hasMetricsToken(request, options)) return;
    requireRole(await gate.admitOnLastReading(request), rolesFor({ role: 'viewer' }), undefined);
  }

  function explain(error: unknown): ProblemError {
    const problem = problemFor(error);
    if (!problem) log.error({ err: error }, 'a request failed');
    return (
      problem ??
      new ProblemError('internal', "Something went wrong. The coordinator's log has the cause.")
    );
  }

  const app = Fastify({
    routerOptions: { maxParamLength: 20_000 },
    frameworkErrors: (error, _, reply) => void sendProblem(reply, explain(error)),
    serverFactory: (handle) =>
      createListener(
        options,
        { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 30_000 },
        (request, response) => {
          const refuse = (error: unknown): void => {
            const { problem } = explain(error);
            response.writeHead(problem.status, headersOf(problem)).end(JSON.stringify(problem));
          };
          const refusal = guardRequest(request.headers, allowedHosts);
          if (!refusal && next && isPage(request)) return proxyPage(next, request, response);
          setSecurityHeaders(response, options.tls !== undefined);
          const serve = (): void => {
            if (!serveHealth(request, response, health)) handle(request, response);
          };
          if (refusal) refuse(new ProblemError('forbidden', refusal));
          else if (isScrape(request)) admitScrape(request).then(serve, refuse);
          else serve();
        },
      ),
  });
  forbidUnguardedRoutes(app);
  app.setErrorHandler((error, _, reply) => sendProblem(reply, explain(error)));
  app.setNotFoundHandler((request, reply) => {
    const page = request.method === 'GET' && !isApi(request.raw) && request.url !== '/404.html';
    if (page && request.headers.accept?.includes('text/html'))
      return reply.code(404).sendFile('404.html');
    const detail = `There is no route ${request.method} ${request.url}. ${API_ROOT}/openapi.json lists them.`;
    return sendProblem(reply, new ProblemError('not-found', detail));
  });
  measureRequests(app, health.metrics);
  await serveApi(
    app,
    options.handlers,
    options.context,
    { gate, trail: new Trail(options.context, log) },
    signal,
  );
  serveRunbook(app);
  await serveDashboard(app);
  await app.ready();

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const refusal = guardRequest(request.headers, allowedHosts);
    if (refusal) throw new ProblemError('forbidden', refusal);
    if (request.url?.split('?')[0] === WATCH_PATH) return hub.accept(request, socket, head);
    if (next && !isApi(request)) return proxySocket(next, request, socket);
    throw new ProblemError('not-found', `The only socket is ${WATCH_PATH}.`);
  }

  return app.server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    upgrade(request, socket, head).catch((error: unknown) => {
      const { problem } = explain(error);
      const head = [
        `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
        ...Object.entries(headersOf(problem)).map((header) => header.join(': ')),
        'connection: close',
      ].join('\r\n');
      socket.end(`${head}\r\n\r\n${JSON.stringify(problem)}`, () => socket.destroy());
    });
  });
}
