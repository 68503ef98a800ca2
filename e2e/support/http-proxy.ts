import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingHttpHeaders, RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Reply {
  status: number;
  body: string;
}

export interface Passing {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** Sends the request on, as it came or with another body. It works after the client has gone, too. */
  forward(body?: string): Promise<Reply>;
}

/** Gives the client's answer. When it throws, the connection is cut. */
export type Rule = (request: Passing) => Promise<Reply> | Reply;

export const pass: Rule = (request) => request.forward();
export const never = () => new Promise<never>(() => {});

/** A proxy for JSON over HTTP, whose `rule` decides the fate of each request. */
export async function startHttpProxy(target: string, tls?: { key: string; cert: string }) {
  const listener: RequestListener = async (request, response) => {
    try {
      const { method = 'GET', url: path = '/', headers } = request;
      const body = await text(request);
      const forward = async (sent = body) => {
        const answer = await fetch(target + path, {
          method,
          headers: { 'content-type': headers['content-type'] ?? 'application/json' },
          body: sent || undefined,
        });
        return { status: answer.status, body: await answer.text() };
      };
      const reply = await proxy.rule({ method, path, headers, body, forward });
      response.writeHead(reply.status, { 'content-type': 'application/json' }).end(reply.body);
    } catch {
      response.destroy();
    }
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    rule: pass,
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}

export type HttpProxy = Awaited<ReturnType<typeof startHttpProxy>>;
