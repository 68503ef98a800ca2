import type { Change, Event, Kind } from '../contract/event.ts';
import type { IndexView } from '../contract/indexes/status.ts';
import { timing } from '../contract/limits.ts';
import type { Position, Vitals, WatchHealth } from '../contract/replica.ts';
import { WATCH_PATH } from '../contract/api/watch.ts';
import type { Touch, WatchMessage } from '../contract/api/watch.ts';
import { backoffMs } from '../runtime/backoff.ts';
import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import { addressOf } from './address.ts';
import { readMessage } from './watch-message.ts';

/** The part of a WebSocket that the watch needs. A browser's and `ws`'s both fit. */
export interface Socket {
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close' | 'error', listener: (event: object) => void): void;
  close(): void;
  terminate?(): void;
}

export interface WatchOptions {
  /** The coordinators, tried in turn. */
  urls: readonly string[];
  connect: (url: string) => Socket;
  cluster?: string;
  /** The default is every kind. */
  kinds?: readonly Kind[];
  /** False leaves snapshots empty, for an owner that reads what it needs from the API. */
  snapshot?: boolean;
  /** Set by an agent, whose lease is cut short when its socket closes. */
  replica?: string;
  /** The position of state that the owner has kept. */
  from?: Position;

  /** The whole state, which replaces what the owner had. */
  onSnapshot?: (changes: Change[]) => void;
  /** Every later event, once and in order, in whole commits. */
  onEvents?: (events: Event[]) => void;
  /** What events have touched, a few times a second. It takes the place of snapshots and events. */
  onDigest?: (touched: Touch[]) => void;
  onVitals?: (vitals: Vitals[]) => void;
  /** Each reading of the search indexes, with those that are busy or have changed. */
  onIndexes?: (at: string, indexes: IndexView[]) => void;
  /**
   * The watch is current, for the first time or again. When `missed` is true there were events that the
   * owner will never get, so whatever it has cached may be wrong.
   */
  onReconnect?: (info: { missed: boolean }) => void;
  /** A connection ended or could not be made. The watch tries again by itself. */
  onDisconnect?: (reason: string) => void;
}

type SnapshotPart = Extract<WatchMessage, { type: 'snapshot' }>;

const RECONNECT = { firstMs: 100, maxMs: 1500 };

/** A watch that resumes by itself, on any coordinator, until its signal aborts. */
export class Watch {
  readonly #options: WatchOptions;
  #position: Position | null;
  #connected = false;
  #connections = 0;

  constructor(options: WatchOptions, signal: AbortSignal) {
    this.#options = options;
    this.#position = options.from ?? null;
    void this.#run(signal);
  }

  get health(): WatchHealth {
    return {
      connected: this.#connected,
      position: this.#position,
      reconnects: Math.max(0, this.#connections - 1),
    };
  }

  async #run(signal: AbortSignal): Promise<void> {
    const { urls, onDisconnect } = this.#options;
    for (let tries = 0, failures = 0; !signal.aborted; tries++) {
      const reason = await this.#follow(urls[tries % urls.length] ?? '', signal).catch(messageOf);
      failures = this.#connected ? 1 : failures + 1;
      this.#connected = false;
      if (!signal.aborted) onDisconnect?.(reason);
      await pause(backoffMs(RECONNECT, failures), signal);
    }
  }

  #address(base: string): string {
    const { cluster, kinds, snapshot, replica, onVitals, onIndexes } = this.#options;
    const query = new URLSearchParams();
    if (cluster) query.set('cluster', cluster);
    if (kinds) query.set('kinds', kinds.join(','));
    if (snapshot === false) query.set('snapshot', 'false');
    if (this.#options.onDigest) query.set('digest', 'true');
    if (onVitals) query.set('vitals', 'true');
    if (onIndexes) query.set('indexes', 'true');
    if (replica) query.set('replica', replica);
    if (this.#position) {
      query.set('after', String(this.#position.revision));
      query.set('afterId', this.#position.id);
    }
    return addressOf(base.replace(/^http/, 'ws'), `${WATCH_PATH}?${query.toString()}`);
  }

  /** Follows one connection, and gives the reason for its end. */
  #follow(base: string, signal: AbortSignal): Promise<string> {
    return new Promise((resolve) => {
      const socket = this.#options.connect(this.#address(base));
      const parts: SnapshotPart[] = [];
      let heardAt = performance.now();
      let open = true;

      const end = (reason: string): void => {
        if (!open) return;
        open = false;
        clearInterval(listening);
        signal.removeEventListener('abort', stop);
        // A close handshake would wait for a peer that may never answer.
        if (socket.terminate) socket.terminate();
        else socket.close();
        resolve(reason);
      };
      const stop = (): void => end('stopped');
      const listening = setInterval(() => {
        if (performance.now() - heardAt > timing.silenceMs) end(`${base} has gone silent`);
      }, timing.heartbeatMs / 2);

      signal.addEventListener('abort', stop);
      socket.addEventListener('error', (event) => {
        // Only `ws` says why, as with a token or a certificate that was refused.
        const why = 'message' in event ? `: ${String(event.message)}` : '';
        end(`the connection to ${base} failed${why}`);
      });
      socket.addEventListener('close', () => end(`the connection to ${base} closed`));
      socket.addEventListener('message', ({ data }) => {
        if (!open) return;
        heardAt = performance.now();
        try {
          this.#receive(readMessage(String(data)), parts);
        } catch (error) {
          // The owner's state may be half changed, and only a snapshot mends that.
          this.#position = null;
          end(`a message from ${base} could not be applied: ${messageOf(error)}`);
        }
      });
    });
  }

  #receive(message: WatchMessage, parts: SnapshotPart[]): void {
    switch (message.type) {
      case 'snapshot':
        if (parts[0] && parts[0].position.id !== message.position.id)
          throw new Error('the parts of a snapshot are of different positions');
        parts.push(message);
        if (!message.done) return;
        this.#position = message.position;
        this.#options.onSnapshot?.(parts.flatMap(({ changes }) => changes));
        parts.length = 0;
        return this.#becomeCurrent(true);
      case 'events':
        if (parts.length) throw new Error('events came within a snapshot');
        this.#advance(message.position, message.events);
        if (message.events.length) this.#options.onEvents?.(message.events);
        return this.#becomeCurrent(false);
      case 'heartbeat':
        if (parts.length || !this.#connected) throw new Error('a heartbeat came before the state');
        return this.#advance(message.position, []);
      case 'digest':
        return this.#options.onDigest?.(message.touched);
      case 'vitals':
        return this.#options.onVitals?.(message.vitals);
      case 'indexes':
        return this.#options.onIndexes?.(message.at, message.indexes);
    }
  }

  /** A resume trusts the position, so it moves only forward, and only from state that the owner has. */
  #advance(to: Position, events: Event[]): void {
    if (!this.#position) throw new Error('events came before a snapshot');
    let last = this.#position.revision;
    for (const { revision } of events) {
      if (revision <= last) throw new Error('events were repeated or out of order');
      last = revision;
    }
    if (to.revision < last) throw new Error('the position went back');
    this.#position = to;
  }

  #becomeCurrent(missed: boolean): void {
    if (this.#connected) return;
    this.#connected = true;
    this.#connections++;
    this.#options.onReconnect?.({ missed });
  }
}
