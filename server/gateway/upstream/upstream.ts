import { pause } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import { Lateness } from './lateness.ts';
import { Meter } from '../metrics/meter.ts';
import { Connections, statusOf } from './connections.ts';
import type { Call, Endpoint } from './connections.ts';
import type { Relay, Result } from './exchange.ts';

const PROBE_MS = 250;

export interface UpstreamOptions extends Endpoint {
  /** The same port of every replica. */
  peers(this: void): Iterable<Lateness>;
  ping: string;
  /** A port that a starting server opens later. A graph opened before then is never bound to it. */
  opensLater(): Upstream | undefined;
  /** `trouble` is undefined when the address answers again. */
  onReachability(trouble: string | undefined): void;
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
  readonly lateness = new Lateness();
  readonly #options: UpstreamOptions;
  readonly #connections: Connections;
  readonly #retired = new AbortController();

  constructor(options: UpstreamOptions) {
    this.replica = options.replica;
    this.address = options.address;
    this.servername = options.servername;
    this.#options = options;
    this.#connections = new Connections(options);
  }

  get inFlight(): number {
    return this.#connections.open + this.socketRequests;
  }

  /** It never rejects. Without a relay the answer is read whole, and the call outlives its caller. */
  async send(call: Call, relay?: Relay): Promise<Result> {
    // The gateway's own calls and changes go to one replica, whose times could not be compared.
    const began = relay && performance.now();
    const result = await this.#connections.send(call, relay);
    // An upload breaks when it is refused early, which says nothing against the replica.
    const replayable = call.body === undefined || Buffer.isBuffer(call.body);
    const broke = result.ending === 'broken' && replayable && !relay?.open.asker.gone;
    if (result.ending === 'unsent' || broke) this.suspect(result.reason);
    if (result.ending !== 'unsent') this.count(statusOf(result), began);
    return result;
  }

  /** Counts a call that has ended. One that was not answered has no status. */
  count(status = 500, began?: number): void {
    const now = performance.now();
    this.meter.count(status >= 500, now);
    if (began !== undefined && status < 400)
      this.lateness.note(now - began, now, this.#options.peers);
  }

  /** Gives the address no traffic until it answers a probe. */
  suspect(trouble: string): void {
    if (this.reachable) void this.#probe(trouble);
  }

  /** Breaks off the reads that wait on a frozen server. One that answers a ping has only lost its agent. */
  async recallReads(): Promise<void> {
    if (this.#connections.open === 0 || (await this.#answers())) return;
    this.#connections.breakOff(
      'it is lost',
      (relay) =>
        !!relay && (relay.open.asker.gone || (relay.repeatable && !relay.response.headersSent)),
    );
  }

  /** Lets calls in flight finish. */
  retire(): void {
    this.#retired.abort();
    this.#connections.retire();
  }

  destroy(): void {
    this.retire();
    this.#connections.breakOff('the gateway stopped', () => true);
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
    return (await this.#connections.send(ping)).ending === 'replied';
  }
}
