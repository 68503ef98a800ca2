import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Dispatcher } from 'undici';
import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import type { Reply, Sending, Translation } from '../../engines/protocol.ts';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import { headersForClient } from '../../runtime/proxy-headers.ts';
import { bounds } from '../bounds.ts';
import type { OpenRequest } from '../queries/open-request.ts';

/** Where an answer streams to. A 404 is kept whole, as it may say that the graph is missing. So is what a translation rewrites. */
export interface Relay {
  response: ServerResponse;
  translation: Translation | undefined;
  distrust?: Sending['distrust'];
  /** Until its answer begins, the call may be broken off and sent elsewhere. */
  repeatable: boolean;
  sendTimeoutMs: number;
  open: Pick<OpenRequest, 'asker' | 'bytes' | 'takesThread' | 'stoppedBy'>;
}

export interface Failure {
  /** `unsent` proves that nothing ran. `broken` and `silent` (a timeout) leave it unknown. */
  ending: 'unsent' | 'broken' | 'silent';
  reason: string;
}

export type Result =
  { ending: 'relayed'; status: number } | { ending: 'replied'; reply: Reply } | Failure;

type Controller = Dispatcher.DispatchController;

async function uncompressed(reply: Reply): Promise<Result> {
  try {
    reply.body = await promisify(gunzip)(reply.body, { maxOutputLength: bounds.wholeReplyBytes });
    delete reply.headers['content-encoding'];
    return { ending: 'replied', reply };
  } catch (error) {
    return { ending: 'broken', reason: `its answer cannot be read: ${messageOf(error)}` };
  }
}

/** Takes one call's answer to its caller, or keeps it whole. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #replica: string;
  readonly #relay: Relay | undefined;
  readonly #settle: (result: Result | Promise<Result>) => void;
  /** Set from just before the first byte is written until the end, after which the connection serves others. */
  #controller: Controller | undefined;
  /** When the server had the whole request. */
  #sentAt = 0;
  #distrusted: string | undefined;
  #status = 0;
  #streaming = false;
  #kept: { headers: Reply['headers']; chunks: Buffer[]; size: number } | undefined;
  #cutOff: NodeJS.Timeout | undefined;

  constructor(
    replica: string,
    relay: Relay | undefined,
    settle: (result: Result | Promise<Result>) => void,
  ) {
    this.#replica = replica;
    this.#relay = relay;
    this.#settle = settle;
  }

  onRequestStart(controller: Controller): void {
    this.#controller = controller;
    const abandon = (): void => this.#controller?.abort(new Error('the caller has gone'));
    if (!this.#relay) return;
    const { open, response, distrust } = this.#relay;
    if (open.asker.gone) return abandon();
    if (distrust) {
      this.#sentAt = performance.now();
      if (!response.req.complete)
        response.req.once('end', () => (this.#sentAt = performance.now()));
    }
    // Closing would end no such work, and only the answer tells when the server is free again.
    const runsOn = (): boolean => (open.takesThread || open.stoppedBy !== null) && !this.#streaming;
    response.on('close', () => runsOn() || abandon());
  }

  onResponseStart(_: Controller, status: number, given: Reply['headers']): void {
    if (status < 200) return;
    const relay = this.#relay;
    const headers = headersForClient(given);
    headers[REPLICA_HEADER] = this.#replica;
    this.#status = status;
    if (status < 300) this.#distrusted = relay?.distrust?.(performance.now() - this.#sentAt);
    if (relay?.open.asker.gone || this.#distrusted) return;
    if (
      !relay ||
      status === 404 ||
      relay.translation?.unwrap ||
      (relay.translation && status >= 400)
    ) {
      this.#kept = { headers, chunks: [], size: 0 };
    } else {
      this.#streaming = true;
      relay.response.writeHead(status, Object.assign(headers, relay.translation?.responseHeaders));
    }
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (this.#kept) {
      this.#kept.chunks.push(chunk);
      this.#kept.size += chunk.length;
      if (this.#kept.size > bounds.wholeReplyBytes)
        controller.abort(new Error('its answer is too large'));
    } else if (this.#relay && this.#streaming) {
      this.#relay.open.bytes += chunk.length;
      if (!this.#relay.response.write(chunk)) this.#waitForCaller(this.#relay);
    }
  }

  onResponseEnd(): void {
    this.#release();
    const status = this.#status;
    if (this.#distrusted) return this.#settle({ ending: 'silent', reason: this.#distrusted });
    if (!this.#kept) {
      if (this.#streaming) this.#relay?.response.end();
      return this.#settle({ ending: 'relayed', status });
    }
    const reply = { status, headers: this.#kept.headers, body: Buffer.concat(this.#kept.chunks) };
    const zipped = reply.headers['content-encoding'] === 'gzip' && reply.body.length > 0;
    this.#settle(zipped ? uncompressed(reply) : { ending: 'replied', reply });
  }

  onResponseError(_: Controller, error: Error): void {
    const silent = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(String(codeOf(error)));
    const ending = !this.#controller ? 'unsent' : silent ? 'silent' : 'broken';
    this.#release();
    this.#settle({ ending, reason: silent ? 'it was silent for too long' : messageOf(error) });
  }

  /** A caller that stopped reading for good would keep the replica's thread, and its drain from ending. */
  #waitForCaller({ response, sendTimeoutMs }: Relay): void {
    this.#controller?.pause();
    this.#cutOff = setTimeout(() => response.destroy(), sendTimeoutMs);
    response.once('drain', () => {
      clearTimeout(this.#cutOff);
      this.#controller?.resume();
    });
  }

  #release(): void {
    clearTimeout(this.#cutOff);
    this.#controller = undefined;
  }
}
