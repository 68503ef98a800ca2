import type { IncomingMessage, ServerResponse } from 'node:http';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { bearerOf, isSecret } from './credentials.ts';
import { messageOf } from './errors.ts';
import { guardRequest } from './guard.ts';
import { closeServer, createListener, isLoopback, listen } from './listen.ts';
import type { ListenSettings, Running } from './listen.ts';
import { aborted } from './pause.ts';

/** What a scrape reads. */
export type Exposition = Pick<Registry, 'metrics' | 'contentType'>;

export interface Health<Metrics extends Exposition = Registry> {
  /** Labels take values from fixed sets, or name a cluster or a replica: never a graph or a path. */
  metrics: Metrics;
  /** Why the part cannot do its job now, or undefined when it can. */
  unready(): string | undefined | Promise<string | undefined>;
  /** Further probes on its own port, by path. Each gives why it fails, or undefined. */
  probes?: Record<string, (query: URLSearchParams) => string | undefined>;
  /** What else its own port answers, as JSON, by path. It is open to whoever reaches the port. */
  pages?: Record<string, (query: URLSearchParams) => unknown>;
}

export function createMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 500 });
  return register;
}

type Answer = [status: number, body: string, type?: string];

function send(
  response: ServerResponse,
  [status, body, type = 'text/plain; charset=utf-8']: Answer,
): void {
  response.writeHead(status, { 'content-type': type }).end(body);
}

function verdict(failure: string | undefined): Answer {
  return failure === undefined ? [200, 'ok\n'] : [503, `${failure}\n`];
}

async function answer(path: string, health: Health<Exposition>): Promise<Answer> {
  // Liveness looks at nothing outside the process: a restart would not bring the database back.
  if (path === '/healthz') return [200, 'ok\n'];
  if (path === '/metrics') return [200, await health.metrics.metrics(), health.metrics.contentType];
  return verdict(await health.unready());
}

/** Answers `/healthz`, `/readyz` and `/metrics`, and says whether the request was one of them. */
export function serveHealth(
  request: IncomingMessage,
  response: ServerResponse,
  health: Health<Exposition>,
): boolean {
  const path = /^\/(healthz|readyz|metrics)(?=\?|$)/.exec(request.url ?? '')?.[0];
  if (!path || (request.method !== 'GET' && request.method !== 'HEAD')) return false;
  void answer(path, health)
    .catch((error: unknown) => verdict(messageOf(error)))
    .then((found) => send(response, found));
  return true;
}

export function isScrape({ url = '' }: IncomingMessage): boolean {
  return /^\/metrics(\?|$)/.test(url);
}

export function hasMetricsToken(
  { headers }: IncomingMessage,
  { metricsToken }: Pick<ListenSettings, 'metricsToken'>,
): boolean {
  return metricsToken !== undefined && isSecret(bearerOf(headers), metricsToken);
}

/** For a part that knows no API tokens: its metrics are open only on loopback, with no metrics token set. */
export function mayScrape(request: IncomingMessage, settings: ListenSettings): boolean {
  if (settings.metricsToken === undefined) return isLoopback(settings.host);
  return hasMetricsToken(request, settings);
}

/** A port for health and metrics alone, for a part whose own port is not free for them. */
export async function listenForHealth(
  settings: ListenSettings,
  health: Health<Exposition>,
  signal: AbortSignal,
): Promise<Running> {
  const server = createListener(settings, {}, (request, response) => {
    const forbidden = guardRequest(request.headers, settings.allowedHosts);
    if (forbidden) return send(response, [403, `${forbidden}\n`]);
    if (isScrape(request) && !mayScrape(request, settings)) {
      response.writeHead(401, { 'content-type': 'text/plain', 'www-authenticate': 'Bearer' });
      response.end("Send this part's GRAPHWARDEN_METRICS_TOKEN as a bearer token.\n");
      return;
    }
    if (serveHealth(request, response, health)) return;
    const [path = '', search] = (request.url ?? '').split('?');
    const query = new URLSearchParams(search);
    const probe = path.startsWith('/') && health.probes?.[path];
    if (probe) return send(response, verdict(probe(query)));
    const page = path.startsWith('/') && health.pages?.[path];
    if (page) return send(response, [200, JSON.stringify(page(query) ?? null), 'application/json']);
    send(response, [404, 'This port serves /healthz, /readyz and /metrics.\n']);
  });
  return {
    url: await listen(server, settings),
    stopped: aborted(signal).then(() => closeServer(server, 0)),
  };
}
