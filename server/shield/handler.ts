import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { SHIELD_HEADER, SHIELD_PATH } from '../contract/indexes/shield.ts';
import { basicOf, isSecret } from '../runtime/credentials.ts';
import { messageOf } from '../runtime/errors.ts';
import { guardRequest } from '../runtime/guard.ts';
import { jsonObject } from '../runtime/json.ts';
import { headersForClient } from '../runtime/proxy-headers.ts';
import { bulkAnswer, bulkRoute, readBulk } from './bulk.ts';
import type { BulkItem } from './bulk.ts';
import type { ShieldMetrics } from './metrics.ts';
import type { Queue } from './queue.ts';
import type { Upstream } from './upstream.ts';

/** OpenSearch's default bound on a request, and ours on all that are open. */
const BYTES = { one: 100 << 20, all: 256 << 20 };
const JSON_TYPE = { 'content-type': 'application/json' };

export interface HandlerOptions {
  allowedHosts: readonly string[];
  /** What callers must send as HTTP Basic, which is all that stock JanusGraph can. */
  credentials: { username: string; password: string } | undefined;
  queue: Queue;
  upstream: Upstream;
  metrics: ShieldMetrics;
}

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }
}

/** In the shape of OpenSearch's errors, which JanusGraph writes to its log. */
function refuse(response: ServerResponse, { status, message: reason }: Refusal): void {
  const challenge = status === 401 && { 'www-authenticate': 'Basic realm="Graphwarden shield"' };
  // The rest of the body may be unread.
  const close = !response.req.complete && { connection: 'close' };
  response.writeHead(status, { ...JSON_TYPE, ...challenge, ...close });
  response.end(JSON.stringify({ error: { type: 'graphwarden_shield', reason }, status }));
}

export function createHandler(
  options: HandlerOptions,
): (request: IncomingMessage, response: ServerResponse) => void {
  const { credentials, queue, upstream, metrics } = options;
  let heldBytes = 0;

  function admit({ headers, url }: IncomingMessage): void {
    const forbidden = guardRequest(headers, options.allowedHosts);
    if (forbidden) throw new Refusal(403, forbidden);
    if (!url?.startsWith('/')) throw new Refusal(400, 'The request must name a path.');
    if (!credentials) return;
    const given = basicOf(headers);
    if (
      !isSecret(given?.password, credentials.password) ||
      given?.username !== credentials.username
    )
      throw new Refusal(401, "Set index.[X].elasticsearch.http.auth.basic to the shield's user.");
  }

  async function readBody(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    response.once('close', () => (heldBytes -= bytes));
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      if (response.closed) throw new Error('The caller left.');
      const { length } = chunk as Buffer;
      chunks.push(chunk as Buffer);
      bytes += length;
      heldBytes += length;
      if (bytes <= BYTES.one && heldBytes <= BYTES.all) continue;
      if (bulkRoute(request.method ?? '', request.url ?? '')) queue.suspectAll();
      throw bytes > BYTES.one
        ? new Refusal(413, 'The request is larger than 100 MB.')
        : new Refusal(429, 'The shield holds too many requests. Is the index hanging?');
    }
    return Buffer.concat(chunks);
  }

  async function queueItems(items: BulkItem[]): Promise<(item: BulkItem) => boolean> {
    const queued = await queue
      .add(items.flatMap(({ target }) => target ?? []))
      .catch((error: unknown) => {
        metrics.items.inc({ result: 'refused' }, items.length);
        throw new Refusal(503, `The write could not be queued. ${messageOf(error)}`);
      });
    return ({ target }) => target !== undefined && queued.has(target.index);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = request;
    admit(request);
    if (url === SHIELD_PATH) return void response.writeHead(200, JSON_TYPE).end('{}');
    const body = await readBody(request, response);
    const route = headers['content-encoding'] ? undefined : bulkRoute(method, url);
    const items = (route && readBulk(body, route.index)) ?? [];
    const isQueued = await queueItems(items);
    const rest = items.filter((item) => !isQueued(item));
    const mixed = rest.length < items.length;
    metrics.items.inc({ result: 'queued' }, items.length - rest.length);
    metrics.items.inc({ result: 'passed' }, rest.length);
    if (mixed && rest.length === 0)
      return void response.writeHead(200, JSON_TYPE).end(bulkAnswer(items, isQueued));

    const left = new AbortController();
    response.once('close', () => response.writableFinished || left.abort());
    if (response.closed) return;
    const answer = await (mixed
      ? upstream.send(
          { method, url, headers: { ...headers, 'accept-encoding': undefined } },
          Buffer.concat(rest.map(({ bytes }) => bytes)),
          left.signal,
        )
      : upstream.send(request, body, left.signal));
    if (!mixed || answer.statusCode !== 200)
      return pipeline(
        answer.body,
        response.writeHead(answer.statusCode, headersForClient(answer.headers)),
      );
    const whole = bulkAnswer(items, isQueued, jsonObject(await answer.body.text()) ?? {});
    if (whole === undefined) throw new Error('its answer does not account for each item');
    response.writeHead(200, JSON_TYPE).end(whole);
  }

  return (request, response) => {
    const stop = metrics.seconds.startTimer();
    const kind = bulkRoute(request.method ?? '', request.url ?? '') ? 'bulk' : 'other';
    response.once('finish', () => stop({ kind, status: `${String(response.statusCode)[0]}xx` }));
    response.setHeader(SHIELD_HEADER, queue.shield);
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else if (error instanceof Refusal) refuse(response, error);
      else refuse(response, new Refusal(502, `The search engine failed: ${messageOf(error)}`));
    });
  };
}
