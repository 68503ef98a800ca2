import { request as forward } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

const PAGES = fileURLToPath(new URL('../../../out', import.meta.url));

/** Serves the exported pages. Assets have their content in their names, so browsers may keep them. */
export async function serveDashboard(app: FastifyInstance): Promise<void> {
  await app.register(fastifyStatic, {
    root: PAGES,
    redirect: true,
    cacheControl: false,
    setHeaders(response, path) {
      const asset = /[\\/]_next[\\/]static[\\/]/.test(path);
      response.setHeader(
        'cache-control',
        asset ? 'public, max-age=31536000, immutable' : 'no-cache',
      );
      response.setHeader('x-frame-options', 'DENY');
    },
  });
}

/** In development the pages come from Next's own server, through this origin. */
export function proxyPage(target: URL, request: IncomingMessage, response: ServerResponse): void {
  const { method, url: path, headers } = request;
  const outgoing = forward(target, { method, path, headers }, (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => undefined);
  });
  outgoing.on('error', () => {
    if (!response.headersSent) response.writeHead(502, { refresh: '1' });
    response.end('The dashboard is starting.\n');
  });
  request.pipe(outgoing);
}

export function proxySocket(target: URL, request: IncomingMessage, socket: Duplex): void {
  const upstream = connect(Number(target.port), target.hostname);
  const headers = Object.entries(request.headers).map(
    ([name, value]) => `${name}: ${String(value)}\r\n`,
  );
  upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
  pipeline(socket, upstream, socket, () => undefined);
}
