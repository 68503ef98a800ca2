import { Client } from 'undici';
import type { Dispatcher } from 'undici';
import { pause } from '../runtime/pause.ts';
import { bounds } from './bounds.ts';
import { Exchange } from './exchange.ts';
import type { Call, Relay, Result } from './exchange.ts';
import { Meter } from './meter.ts';

const MOST_IDLE = 256;
const PROBE_MS = 250;

export interface UpstreamOptions {
  replica: string;
  address: string;
  /** The name in the certificate of a replica that was found by DNS, whose address is a number. */
  servername: string | undefined;
  /** Gremlin Server can follow an error with a second answer, which the next caller would get. */
  closeAfterError: boolean;
  ping: string;
  /** A port that a starting server opens later. A graph opened before then is never bound to it. */
  opensLater(): Upstream | undefined;
  /** `trouble` is undefined when the address answers again. */
  onReachability(trouble: string | undefined): void;
}

function statusOf(result: Result): number | undefined {
  if ('reason' in result) return undefined;
  return result.ending === 'replied' ? result.reply.status : result.status;
}

/** One port of one replica: its connections, its load, and whether it answers. */
export class Upstream {
  readonly replica: string;
  readonly address: string;
  readonly servername: string | undefined;
  reachable = true;
  /** What clients' WebSockets have open here. */
  socketRequests = 0;
  sessions = 0;
  readonly meter = new Meter();
  readonly #options: UpstreamOptions;
  /** A client is one connection, with one call at a time. The last one used is the first to be reused. */
  readonly #idle: Client[] = [];
  readonly #busy = new Map<Client, Relay | undefined>();
  readonly #retired = new AbortController();

  constructor(options: UpstreamOptions) {
    this.replica = options.replica;
    this.address = options.address;
    this.servername = options.servername;
    this.#options = options;
  }

  get inFlight(): number {
    return this.#busy.size + this.socketRequests;
  }

  /** It never rejects. Without a relay the answer is read whole, and the call outlives its caller. */
  async send(call: Call, relay?: Relay): Promise<Result> {
    const result = await this.#exchange(call, relay);
    // An upload breaks when it is refused early, which says nothing against the replica.
    const replayable = call.body === undefined || Buffer.isBuffer(call.body);
    const broke = result.ending === 'broken' && replayable && !relay?.response.destroyed;
    if (result.ending === 'unsent' || broke) this.suspect(result.reason);
    if (result.ending !== 'unsent') this.meter.count((statusOf(result) ?? 500) >= 500);
    return result;
  }

  /** Gives the address no traffic until it answers a probe. */
  suspect(trouble: string): void {
    if (this.reachable) void this.#probe(trouble);
  }

  /** Breaks off the reads that wait on a frozen server. One that answers a ping has only lost its agent. */
  async recallReads(): Promise<void> {
    if (this.#busy.size === 0 || (await this.#answers())) return;
    for (const [client, relay] of this.#busy) {
      if (relay?.repeatable && !relay.response.headersSent)
        void client.destroy(new Error('it is lost'));
    }
  }

  /** Lets calls in flight finish. */
  retire(): void {
    this.#retired.abort();
    for (const client of this.#idle.splice(0)) void client.destroy();
  }

  destroy(): void {
    this.retire();
    for (const client of this.#busy.keys()) void client.destroy();
  }

  async #exchange(call: Call, relay?: Relay): Promise<Result> {
    const client =
      this.#idle.pop() ??
      new Client(this.address, {
        connect: { timeout: bounds.connectMs, servername: this.servername },
        headersTimeout: bounds.answerMs,
        bodyTimeout: bounds.answerMs,
      });
    this.#busy.set(client, relay);
    const result = await new Promise<Result>((settle) => {
      // undici takes an async iterable as a body, though its types do not say so.
      client.dispatch(
        call as Dispatcher.DispatchOptions,
        new Exchange(this.replica, relay, settle),
      );
    });
    this.#busy.delete(client);
    if (this.#mayReuse(result)) this.#idle.push(client);
    else void client.destroy();
    return result;
  }

  #mayReuse(result: Result): boolean {
    const status = statusOf(result);
    if (status === undefined || this.#retired.signal.aborted) return false;
    return this.#idle.length < MOST_IDLE && (status < 400 || !this.#options.closeAfterError);
  }

  async #probe(trouble: string): Promise<void> {
    const { signal } = this.#retired;
    if (signal.aborted) return;
    this.reachable = false;
    this.#options.onReachability(trouble);
    let back = await this.#answers();
    while (!back && !signal.aborted) {
      await pause(PROBE_MS, signal);
      const later = signal.aborted ? undefined : this.#options.opensLater();
      back = (await this.#answers()) && (!later || (await later.#answers()));
    }
    if (!back) return;
    this.reachable = true;
    this.#options.onReachability(undefined);
  }

  async #answers(): Promise<boolean> {
    const headersTimeout = bounds.connectMs;
    const ping = { method: 'GET', path: this.#options.ping, headers: [], headersTimeout };
    return (await this.#exchange(ping)).ending === 'replied';
  }
}
