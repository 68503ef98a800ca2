import type { IncomingMessage } from 'node:http';
import { Agent } from 'undici';
import type { Dispatcher } from 'undici';
import { neverSent } from '../runtime/never-sent.ts';
import { headersForServer } from '../runtime/proxy-headers.ts';
import type { OpenSearchSettings } from '../search/opensearch/connection.ts';

/** Callers have shorter deadlines of their own, and a call ends when its caller leaves. */
const SILENCE_MS = 10 * 60_000;

/** The search engine's nodes. A request carries its caller's credentials, and never ours. */
export class Upstream {
  readonly #nodes: URL[];
  readonly #agent: Agent;
  #next = 0;

  constructor({ urls, ca }: Pick<OpenSearchSettings, 'urls' | 'ca'>) {
    this.#nodes = urls.map((url) => new URL(url));
    this.#agent = new Agent({
      connect: { ca, timeout: 3000 },
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    });
  }

  /** Goes to another node only when it could not connect, so nothing is run twice. */
  async send(
    { method = 'GET', url = '/', headers }: Pick<IncomingMessage, 'method' | 'url' | 'headers'>,
    body: Buffer,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const first = this.#next++ % this.#nodes.length;
    let failure: unknown;
    for (const node of [...this.#nodes.slice(first), ...this.#nodes.slice(0, first)]) {
      try {
        return await this.#agent.request({
          origin: node.origin,
          path: node.pathname.replace(/\/$/, '') + url,
          method,
          headers: headersForServer(headers),
          body: body.length > 0 ? body : null,
          signal,
        });
      } catch (error) {
        failure = error;
        if (!neverSent(error)) break;
      }
    }
    throw failure;
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
