import type { IncomingMessage, ServerResponse } from 'node:http';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Reply, Route } from '../../engines/protocol.ts';
import { withScript } from '../../gremlin/request.ts';
import { headersForServer } from '../../runtime/proxy-headers.ts';
import { bounds } from '../bounds.ts';
import type { Asker, OpenRequest } from '../queries/open-request.ts';
import type { OpenRequests } from '../queries/open-requests.ts';
import type { Waiter } from '../routing/holds.ts';
import type { Call } from '../upstream/connections.ts';

/** Ends a request with an answer that is already in the engine's words. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(reply: Reply) {
    super(`refused with ${reply.status}`);
    this.reply = reply;
  }
}

/** It reads nothing until a connection asks, so a call that never connected can be sent elsewhere. */
async function* upload(request: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
  } finally {
    // A replica may answer early, and the caller cannot read that until it has finished writing.
    request.resume();
  }
}

function tooLarge(): ProblemError {
  const most = `${bounds.wholeBodyBytes} bytes`;
  return new ProblemError(
    'too-large',
    `A script, a create or a schema write may hold at most ${most}.`,
  );
}

/** A GET of the gateway's own, with the caller's credentials: it has no others. */
export function questionOf({ authorization }: Waiter, path: string): Call {
  return {
    method: 'GET',
    path,
    headers: authorization === undefined ? [] : ['authorization', authorization],
    headersTimeout: bounds.checkMs,
    bodyTimeout: bounds.checkMs,
  };
}

/** One HTTP request to the gateway, and its answer. */
export class Caller implements Asker {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly method: string;
  /** Undefined while it is unread, or when there is none. */
  body: Buffer | undefined;
  heldUntil: number | undefined;
  readonly open: OpenRequest;
  readonly address: string | undefined;
  readonly #replyTo: (error: unknown) => Reply;
  /** Infinite for a body that comes in chunks. */
  readonly #length: number;
  #failRead: ((reason: Error) => void) | undefined;
  constructor(
    request: IncomingMessage,
    response: ServerResponse,
    requests: Pick<OpenRequests, 'begin'>,
    replyTo: (error: unknown) => Reply,
  ) {
    this.open = requests.begin(this);
    this.address = request.socket.remoteAddress;
    this.#replyTo = replyTo;
    this.request = request;
    this.response = response;
    this.method = request.method ?? 'GET';
    const { headers } = request;
    this.#length = headers['transfer-encoding'] ? Infinity : Number(headers['content-length'] ?? 0);
  }

  get gone(): boolean {
    return this.response.destroyed || this.response.writableEnded;
  }

  get bytes(): number {
    return this.body?.length ?? 0;
  }

  get authorization(): string | undefined {
    return this.request.headers.authorization;
  }

  onLeave(listener: () => void): () => void {
    this.response.on('close', listener);
    return () => this.response.off('close', listener);
  }

  /** Whether the body can be sent only once. */
  get streams(): boolean {
    return this.#length > 0 && !this.body;
  }

  get hasSmallBodyUnread(): boolean {
    return this.streams && this.#length <= bounds.smallBodyBytes;
  }

  /** `objection` hears the size so far, and may give a reason to read no more. */
  readBody(objection?: (size: number) => Error | undefined): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const { request } = this;
      if (!this.streams) return resolve((this.body ??= Buffer.alloc(0)));
      if (this.#length > bounds.wholeBodyBytes && this.#length < Infinity)
        return reject(tooLarge());
      const chunks: Buffer[] = [];
      let size = 0;
      let refusal: Error | undefined;
      request.on('data', (chunk: Buffer) => {
        if (refusal) return;
        size += chunk.length;
        refusal = size > bounds.wholeBodyBytes ? tooLarge() : objection?.(size);
        if (!refusal) return void chunks.push(chunk);
        chunks.length = 0;
        reject(refusal);
      });
      request.on('end', () => {
        this.body = (chunks.length === 1 && chunks[0]) || Buffer.concat(chunks);
        resolve(this.body);
      });
      request.on('error', reject);
      this.#failRead = (reason) => reject((refusal = reason));
    });
  }

  /** The caller's request, as a replica gets it. */
  call(route: Route): Call {
    const { headers: given } = this.request;
    const headers =
      route.translation?.requestHeaders?.(given) ??
      headersForServer(route.contentType ? { ...given, 'content-type': route.contentType } : given);
    const body = this.streams ? upload(this.request) : this.body;
    if (this.streams && this.#length < Infinity)
      headers.push('content-length', String(this.#length));
    return {
      method: route.method ?? this.method,
      path: route.target,
      headers,
      body: route.body ?? body,
    };
  }

  /** Makes it a request for another script than the one that it has. */
  swapScript(was: string, now: string): void {
    const { request } = this;
    if (this.method === 'POST' && this.body) this.body = withScript(this.body, was, now);
    else
      request.url = request.url?.replace(/(?<=[?&;]gremlin=)[^&;#]*/, () =>
        encodeURIComponent(now),
      );
  }

  /** Closing a connection ends no work on any engine's server. */
  stop(reason: ProblemError): boolean {
    this.answer(this.#replyTo(reason));
    // Once a request is answered, Node no longer tells it that its connection has closed.
    this.#failRead?.(reason);
    return false;
  }

  answer({ status, headers, body }: Reply): void {
    const { response, open } = this;
    if (this.gone) return;
    open.bytes += body.length;
    if (response.headersSent) return void response.destroy();
    const sized = status !== 204 && status !== 304 && (this.method !== 'HEAD' || body.length > 0);
    response.writeHead(status, sized ? { ...headers, 'content-length': body.length } : headers);
    response.end(body);
  }
}
