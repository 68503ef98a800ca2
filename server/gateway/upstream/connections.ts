import type { Readable } from 'node:stream';
import { buildConnector, Client } from 'undici';
import { bounds } from '../bounds.ts';
import { Exchange } from './exchange.ts';
import type { Relay, Result } from './exchange.ts';

const MOST_IDLE = 256;

export interface Call {
  method: string;
  path: string;
  /** Names and values alternate. It has no Host, and a length only for a body that streams. */
  headers: string[];
  body?: Buffer | AsyncIterable<Buffer> | undefined;
  /** How long the replica may be silent before its answer, and within it. */
  headersTimeout?: number;
  bodyTimeout?: number;
}

export interface Endpoint {
  replica: string;
  address: string;
  /** The name in the certificate of a replica that was found by DNS, whose address is a number. */
  servername: string | undefined;
  /** Gremlin Server can follow an error with a second answer, which the next caller would get. */
  closeAfterError: boolean;
}

export function statusOf(result: Result): number | undefined {
  if ('reason' in result) return undefined;
  return result.ending === 'replied' ? result.reply.status : result.status;
}

/** The connections to one port, each with one call at a time. A `Pool` could not close a chosen one. */
export class Connections {
  readonly #endpoint: Endpoint;
  readonly #options: Client.Options;
  readonly #busy = new Map<Client, Relay | undefined>();
  /** The last one used is the first to be reused. */
  readonly #idle: Client[] = [];
  #retired = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#options = {
      connect: buildConnector({ timeout: bounds.connectMs, servername: endpoint.servername }),
      headersTimeout: bounds.answerMs,
      bodyTimeout: bounds.answerMs,
    };
  }

  /** The calls that have not ended. */
  get open(): number {
    return this.#busy.size;
  }

  async send(call: Call, relay?: Relay): Promise<Result> {
    const { replica, address, closeAfterError } = this.#endpoint;
    const client = this.#idle.pop() ?? new Client(address, this.#options);
    this.#busy.set(client, relay);
    // undici's types leave out the iterables that it takes.
    const request = call as Call & { body?: Buffer | Readable };
    const result = await new Promise<Result>((settle) =>
      client.dispatch(request, new Exchange(replica, relay, settle)),
    );
    this.#busy.delete(client);
    const status = statusOf(result);
    const spoilt = !status || (closeAfterError && status >= 400) || client.destroyed;
    if (spoilt || this.#retired || this.#idle.length >= MOST_IDLE) void client.destroy();
    else this.#idle.push(client);
    return result;
  }

  /** Fails the open calls that are `chosen`. */
  breakOff(reason: string, chosen: (relay: Relay | undefined) => boolean): void {
    for (const [client, relay] of this.#busy)
      if (chosen(relay)) void client.destroy(new Error(reason));
  }

  /** Keeps no connection beyond its call. */
  retire(): void {
    this.#retired = true;
    for (const client of this.#idle.splice(0)) void client.destroy();
  }
}
