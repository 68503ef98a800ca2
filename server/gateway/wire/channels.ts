import { Channel } from './channel.ts';
import type { Endpoint, Receiver } from './channel.ts';

const MOST_IDLE = 256;
const TICK_MS = 250;

/**
 * The connections to one port. A general HTTP client, with its streams and its timers for each call, would
 * take a third of the gateway's time.
 */
export class Channels {
  readonly #endpoint: Endpoint;
  readonly #all = new Set<Channel>();
  /** The last one used is the first to be reused. */
  readonly #idle: Channel[] = [];
  #waiting: Receiver[] = [];
  #ticker: NodeJS.Timeout | undefined;
  #retired = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  /** The calls that have not ended. */
  get open(): number {
    return this.#waiting.length + this.#all.size - this.#idle.length;
  }

  /** It sends once the event loop has read what has come in, which may be the end of an idle connection. */
  send(receiver: Receiver): void {
    if (this.#waiting.push(receiver) === 1) setImmediate(this.#flush);
  }

  /** Fails the open calls that are `chosen`. */
  breakOff(reason: string, chosen: (receiver: Receiver) => boolean): void {
    const waiting = this.#waiting;
    this.#waiting = waiting.filter((receiver) => !chosen(receiver));
    for (const receiver of waiting.filter(chosen)) receiver.onFailure({ ending: 'unsent', reason });
    for (const channel of this.#all) {
      if (channel.receiver && chosen(channel.receiver)) channel.close(reason);
    }
  }

  /** Keeps no connection beyond its call. */
  retire(): void {
    this.#retired = true;
    for (const channel of this.#idle.splice(0)) channel.close('it was idle');
  }

  readonly #flush = (): void => {
    const receivers = this.#waiting;
    this.#waiting = [];
    const now = performance.now();
    for (const receiver of receivers) this.#take(now).send(receiver);
  };

  #take(now: number): Channel {
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      if (now < idle.usableUntil) return idle;
      idle.close('it was idle');
    }
    const channel = new Channel(this.#endpoint, this.#onRest);
    this.#all.add(channel);
    this.#ticker ??= setInterval(() => this.#tick(), TICK_MS).unref();
    return channel;
  }

  readonly #onRest = (channel: Channel, reusable: boolean): void => {
    if (!reusable) {
      const place = this.#idle.indexOf(channel);
      if (place >= 0) this.#idle.splice(place, 1);
      this.#all.delete(channel);
    } else if (this.#retired || this.#idle.length >= MOST_IDLE) channel.close('it was idle');
    else this.#idle.push(channel);
  };

  #tick(): void {
    const now = performance.now();
    for (const channel of this.#all) channel.tick(TICK_MS, now);
    if (this.#all.size > 0) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }
}
