import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Dialect, Reply } from '../engines/protocol.ts';
import { messageOf } from '../runtime/errors.ts';
import { bounds } from './bounds.ts';
import { byName, checkHeaders, headersForCaller } from './headers.ts';
import type { Head } from './wire/answer-reader.ts';
import { JOINED_BYTES } from './wire/call.ts';
import type { Call, Failure } from './wire/call.ts';
import type { Channel, Receiver } from './wire/channel.ts';

/** Where an answer streams to. With a dialect an error is kept whole instead, to be translated, and any 404 is, to be read. */
export interface Relay {
  response: ServerResponse;
  dialect: Dialect | undefined;
  /** Until its answer begins, the call may be broken off and sent elsewhere. */
  repeatable: boolean;
  sendTimeoutMs: number;
}

export type Result =
  { ending: 'relayed'; status: number } | { ending: 'replied'; reply: Reply } | Failure;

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
export class Exchange implements Receiver {
  readonly call: Call;
  readonly #replica: string;
  readonly #relay: Relay | undefined;
  readonly #settle: (result: Result) => void;
  /** Undefined again once the call has ended: the channel then serves others, whom this caller must not disturb. */
  #channel: Channel | undefined;
  #status = 0;
  #kept: { headers: string[]; chunks: Buffer[]; size: number } | undefined;
  #cutOff: ReturnType<typeof setTimeout> | undefined;

  constructor(
    call: Call,
    replica: string,
    relay: Relay | undefined,
    settle: (result: Result) => void,
  ) {
    this.call = call;
    this.#replica = replica;
    this.#relay = relay;
    this.#settle = settle;
  }

  get repeatable(): boolean {
    return this.#relay?.repeatable === true && !this.#relay.response.headersSent;
  }

  onStart(channel: Channel): void {
    this.#channel = channel;
    const abandon = (): void => this.#channel?.close('the caller has gone');
    if (this.#relay?.response.destroyed) abandon();
    else this.#relay?.response.on('close', abandon);
  }

  onHead(head: Head): void {
    const relay = this.#relay;
    const status = (this.#status = head.status);
    if (!relay || status === 404 || (relay.dialect && status >= 400)) {
      // Found only when the caller is answered, a bad one could no longer be blamed on the replica.
      checkHeaders(head.headers);
      this.#kept = { headers: headersForCaller(head, this.#replica), chunks: [], size: 0 };
    } else {
      const replaced = relay.dialect?.responseHeaders;
      relay.response.writeHead(status, headersForCaller(head, this.#replica, replaced));
    }
  }

  onData(body: Buffer[]): void {
    const chunk = Buffer.concat(body);
    if (this.#kept) {
      this.#kept.chunks.push(chunk);
      this.#kept.size += chunk.length;
      if (this.#kept.size > bounds.wholeReplyBytes) throw new Error('it is too large');
    } else if (this.#relay?.response.write(chunk) === false) {
      this.#waitForCaller(this.#relay);
    }
  }

  onEnd(body: Buffer[]): void {
    this.#release();
    const status = this.#status;
    if (!this.#kept) {
      const [only] = body;
      const response = this.#relay?.response;
      // Text is written in one piece with the head.
      if (!only) response?.end();
      else if (body.length > 1 || only.length > JOINED_BYTES) response?.end(Buffer.concat(body));
      else response?.end(only.toString('latin1'), 'latin1');
      return this.#settle({ ending: 'relayed', status });
    }
    const headers = byName(this.#kept.headers);
    const reply = { status, headers, body: Buffer.concat([...this.#kept.chunks, ...body]) };
    if (headers['content-encoding'] === 'gzip' && reply.body.length > 0)
      void uncompressed(reply).then(this.#settle);
    else this.#settle({ ending: 'replied', reply });
  }

  onFailure(failure: Failure): void {
    this.#release();
    this.#settle(failure);
  }

  /** A caller that stopped reading for good would keep the replica's thread, and its drain from ending. */
  #waitForCaller({ response, sendTimeoutMs }: Relay): void {
    if (this.#cutOff) return;
    this.#channel?.setPaused(true);
    this.#cutOff = setTimeout(() => response.destroy(), sendTimeoutMs);
    response.once('drain', () => {
      clearTimeout(this.#cutOff);
      this.#cutOff = undefined;
      this.#channel?.setPaused(false);
    });
  }

  #release(): void {
    clearTimeout(this.#cutOff);
    this.#channel = undefined;
  }
}
