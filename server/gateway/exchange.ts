import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import type { Dialect, Reply } from '../engines/protocol.ts';
import { codeOf, messageOf } from '../runtime/errors.ts';
import { bounds } from './bounds.ts';
import { headersForCaller } from './headers.ts';

export interface Call {
  method: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
  body?: Buffer | AsyncIterable<Buffer>;
  headersTimeout?: number;
  bodyTimeout?: number;
}

/** Where an answer streams to. With a dialect an error is kept whole instead, to be translated. */
export interface Relay {
  response: ServerResponse;
  dialect: Dialect | undefined;
  /** Until its answer begins, the call may be broken off and sent elsewhere. */
  repeatable: boolean;
}

export interface Failure {
  /** `unsent` proves that nothing ran. `broken` and `silent` (a timeout) leave it unknown. */
  ending: 'unsent' | 'broken' | 'silent';
  reason: string;
}

export type Result =
  { ending: 'relayed'; status: number } | { ending: 'replied'; reply: Reply } | Failure;

const TIMEOUTS: unknown[] = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];

async function uncompressed(reply: Reply): Promise<Result> {
  try {
    reply.body = await promisify(gunzip)(reply.body, { maxOutputLength: bounds.wholeReplyBytes });
    delete reply.headers['content-encoding'];
    return { ending: 'replied', reply };
  } catch (error) {
    return { ending: 'broken', reason: `its answer cannot be read: ${messageOf(error)}` };
  }
}

/** One call on one connection. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #replica: string;
  readonly #relay: Relay | undefined;
  readonly #settle: (result: Result | Promise<Result>) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #status = 0;
  #kept: { headers: IncomingHttpHeaders; chunks: Buffer[]; size: number } | undefined;

  constructor(
    replica: string,
    relay: Relay | undefined,
    settle: (result: Result | Promise<Result>) => void,
  ) {
    this.#replica = replica;
    this.#relay = relay;
    this.#settle = settle;
    relay?.response.on('close', this.#abandon);
  }

  readonly #abandon = (): void => this.#controller?.abort(new Error('the caller has gone'));
  readonly #resume = (): void => this.#controller?.resume();

  /** It is called on a connected socket, before the first byte is written. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#relay?.response.destroyed) this.#abandon();
  }

  onResponseStart(_: unknown, status: number, given: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.#status = status;
    const headers = headersForCaller(given, this.#replica);
    const relay = this.#relay;
    if (!relay || (relay.dialect && status >= 400)) this.#kept = { headers, chunks: [], size: 0 };
    else relay.response.writeHead(status, Object.assign(headers, relay.dialect?.responseHeaders));
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.#kept) {
      this.#kept.chunks.push(chunk);
      this.#kept.size += chunk.length;
      if (this.#kept.size > bounds.wholeReplyBytes)
        controller.abort(new Error('its answer is too large'));
    } else if (this.#relay?.response.write(chunk) === false && !controller.paused) {
      controller.pause();
      this.#relay.response.once('drain', this.#resume);
    }
  }

  onResponseEnd(): void {
    this.#detach();
    if (!this.#kept) {
      this.#relay?.response.end();
      return this.#settle({ ending: 'relayed', status: this.#status });
    }
    const { headers, chunks } = this.#kept;
    const reply = { status: this.#status, headers, body: Buffer.concat(chunks) };
    const zipped = headers['content-encoding'] === 'gzip' && reply.body.length > 0;
    this.#settle(zipped ? uncompressed(reply) : { ending: 'replied', reply });
  }

  onResponseError(_: unknown, error: Error): void {
    this.#detach();
    const afterSending = TIMEOUTS.includes(codeOf(error)) ? 'silent' : 'broken';
    this.#settle({ ending: this.#controller ? afterSending : 'unsent', reason: messageOf(error) });
  }

  /** The connection goes on to serve others, whom this caller must not disturb. */
  #detach(): void {
    this.#relay?.response.off('close', this.#abandon).off('drain', this.#resume);
  }
}
