import type { Server } from 'node:http';
import { Server as NetServer } from 'node:net';
import { aborted, pause } from '../runtime/pause.ts';
import { bounds } from './bounds.ts';
import type { Handle } from './caller.ts';
import type { Lane } from './lane/lane.ts';
import type { Sockets } from './sockets/sockets.ts';

const LOOK_MS = 25;
/** Held requests are refused this long before the end, so that their callers hear why. */
const LAST_CALL_MS = 1000;

export interface StopSettings {
  /** How long new connections are still taken, while load balancers learn of the stop. */
  stopDelayMs: number;
  /** How long open requests and sessions then have. */
  stopGraceMs: number;
}

/** Empties a gateway that has been told to stop, without failing a request. */
export class Drain {
  readonly #settings: StopSettings;
  readonly #stopping: AbortSignal;
  readonly #lastCall = new AbortController();
  #answeredAt = -Infinity;

  constructor(settings: StopSettings, stopping: AbortSignal) {
    this.#settings = settings;
    this.#stopping = stopping;
  }

  /** Aborts when nothing may wait any longer. */
  get lastCall(): AbortSignal {
    return this.#lastCall.signal;
  }

  /** Wraps the handler of HTTP requests. An answer tells its client to close, which loses no request. */
  around(handle: Handle<Promise<void>>): Handle<void> {
    const answered = (): void => void (this.#answeredAt = performance.now());
    return (request, response) => {
      if (this.#stopping.aborted) response.shouldKeepAlive = false;
      void handle(request, response).then(answered);
    };
  }

  /** Returns after the stop, when every connection has closed or the grace has run out. */
  async run(server: Server, lane: Lane, sockets: Sockets | undefined): Promise<void> {
    const { stopDelayMs, stopGraceMs } = this.#settings;
    await aborted(this.#stopping);
    await pause(stopDelayMs);
    const empty = new AbortController();
    // The HTTP server's own `close` would also cut idle connections, on which a request may be under way.
    NetServer.prototype.close.call(server, () => empty.abort());
    const end = performance.now() + stopGraceMs;
    for (let now = performance.now(); !empty.signal.aborted && now < end; now = performance.now()) {
      if (now >= end - LAST_CALL_MS) this.#lastCall.abort();
      if (now - this.#answeredAt >= bounds.quietMs) lane.closeIdleConnections();
      sockets?.closeQuiet();
      await pause(LOOK_MS, empty.signal);
    }
    this.#lastCall.abort();
    lane.closeAllConnections();
  }
}
