import { readFileSync } from 'node:fs';
import { request as forward } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { policyOfPage } from './headers.ts';

const PAGES = fileURLToPath(new URL('../../../out', import.meta.url));

/** Serves the exported pages. Assets have their content in their names, so browsers may keep them. */
export async function serveDashboard(app: FastifyInstance): Promise<void> {
  const policies = new Map<string, { mtimeMs: number; policy: string }>();
  /** Made from the file that is served, so that the two agree even after a build. */
  function policyOf(path: string, mtimeMs: number): string {
    let known = policies.get(path);
    if (known?.mtimeMs !== mtimeMs)
      policies.set(path, (known = { mtimeMs, policy: policyOfPage(readFileSync(path, 'utf8')) }));
    return known.policy;
  }

  await app.register(fastifyStatic, {
    root: PAGES,
    redirect: true,
    cacheControl: false,
    setHeaders(response, path, { mtimeMs }) {
      const asset = /[\\/]_next[\\/]static[\\/]/.test(path);
      response.setHeader(
        'cache-control',
        asset ? 'public, max-age=31536000, immutable' : 'no-cache',
      );
      if (path.endsWith('.html'))
        response.setHeader('content-security-policy', policyOf(path, mtimeMs));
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
