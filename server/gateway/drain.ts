import type { RequestListener, Server } from 'node:http';
import { Server as NetServer } from 'node:net';
import type { Socket } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { aborted, pause } from '../runtime/pause.ts';
import { bounds } from './bounds.ts';
import type { Handler } from './http/handler.ts';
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
  readonly #connections = new Set<Socket>();
  /** When a connection was last opened or answered, after which a request may be on its way. */
  #usedAt = -Infinity;

  constructor(settings: StopSettings, stopping: AbortSignal) {
    this.#settings = settings;
    this.#stopping = stopping;
  }

  /** Aborts when nothing may wait any longer. */
  get lastCall(): AbortSignal {
    return this.#lastCall.signal;
  }

  /** Call it before the server listens. */
  watch(server: Server): void {
    server.on(server instanceof TlsServer ? 'secureConnection' : 'connection', (socket: Socket) => {
      this.#usedAt = performance.now();
      this.#connections.add(socket);
      socket.on('close', () => this.#connections.delete(socket));
    });
  }

  /** Wraps the handler of HTTP requests. An answer tells its client to close, which loses no request. */
  around(handle: Handler): RequestListener {
    const answered = (): void => void (this.#usedAt = performance.now());
    return (request, response) => {
      if (this.#stopping.aborted) response.shouldKeepAlive = false;
      void handle(request, response).then(answered);
    };
  }

  /** Returns after the stop, when every connection has closed or the grace has run out. */
  async run(server: Server, sockets: Sockets | undefined): Promise<void> {
    const { stopDelayMs, stopGraceMs } = this.#settings;
    await aborted(this.#stopping);
    await pause(stopDelayMs);
    const empty = new AbortController();
    // The HTTP server's own `close` would also cut idle connections, on which a request may be under way.
    NetServer.prototype.close.call(server, () => empty.abort());
    const end = performance.now() + stopGraceMs;
    for (let now = performance.now(); !empty.signal.aborted && now < end; now = performance.now()) {
      if (now >= end - LAST_CALL_MS) this.#lastCall.abort();
      if (now - this.#usedAt >= bounds.quietMs) this.#closeIdle(server);
      sockets?.closeQuiet();
      await pause(LOOK_MS, empty.signal);
    }
    this.#lastCall.abort();
    server.closeAllConnections();
  }

  /** Node takes a connection that has sent nothing for busy, and one whose answer has yet to leave for idle. */
  #closeIdle(server: Server): void {
    const connections = [...this.#connections];
    for (const socket of connections) if (socket.bytesRead === 0) socket.destroy();
    if (connections.every((socket) => socket.writableLength === 0)) server.closeIdleConnections();
  }
}
