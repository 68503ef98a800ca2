import type { Socket } from 'node:net';
import { MOST_PIPELINED } from '../../runtime/pipelining.ts';
import { bounds } from '../bounds.ts';
import type { Response } from '../response.ts';
import { PlainReader } from './plain-request.ts';
import type { PlainRequest } from './plain-request.ts';
import { PlainResponse } from './plain-response.ts';
import type { Line } from './plain-response.ts';

/** Many clients write a head and its body apart. One that needs more reads gets Node's deadlines. */
const READS_PER_REQUEST = 4;
/** A client that reuses a connection at the last moment must not cross its closing. */
const IDLE_MARGIN_MS = 1000;

export interface LaneParts {
  handle(this: void, request: PlainRequest, response: Response): void;
  /** Gives a connection to Node's HTTP server. */
  handOver(socket: Socket): void;
  /** It has closed, or has been handed over. */
  onLeft(connection: Connection): void;
  firstRequestMs: number;
  keepAliveMs: number;
}

/** A client's connection, for as long as it sends plain requests, one at a time. */
export class Connection implements Line {
  readonly socket: Socket;
  readonly keptAlive: string;
  readonly #parts: LaneParts;
  readonly #reader = new PlainReader();
  #response: PlainResponse | undefined;
  /** What has been read and is part of no request yet. */
  #unused: Buffer[] = [];
  #unusedBytes = 0;
  #used = false;
  readonly #openedAt = performance.now();

  constructor(socket: Socket, parts: LaneParts) {
    this.socket = socket;
    this.#parts = parts;
    this.keptAlive = `connection: keep-alive\r\nkeep-alive: timeout=${Math.floor(parts.keepAliveMs / 1000)}\r\n`;
    for (const [event, listener] of Object.entries(this.#listeners)) socket.on(event, listener);
    socket.setTimeout(parts.firstRequestMs);
  }

  /** A new connection is not: its first request may be on its way. */
  get idle(): boolean {
    if (!this.#used && performance.now() - this.#openedAt < bounds.quietMs) return false;
    return !this.#response && this.#unusedBytes === 0 && this.socket.writableLength === 0;
  }

  onAnswered(keepAlive: boolean): void {
    if (!keepAlive) return this.socket.destroySoon();
    if (!this.#used) this.socket.setTimeout(this.#parts.keepAliveMs + IDLE_MARGIN_MS);
    this.#used = true;
    if (this.#unusedBytes === 0) this.#response = undefined;
    else process.nextTick(() => this.#handOver());
  }

  readonly #listeners = {
    data: (bytes: Buffer): void => this.#hear(bytes),
    // As in Node, a client that has closed its side has gone.
    end: (): void => this.socket.destroySoon(),
    error: (): void => void this.socket.destroy(),
    timeout: (): void => {
      if (this.#response?.writableEnded !== false) this.socket.destroy();
    },
    close: (): void => {
      this.#response?.destroy();
      this.#parts.onLeft(this);
    },
  };

  #hear(bytes: Buffer): void {
    // A client that reads no answers must not have more made: Node's server holds it back.
    if (!this.#response && !this.socket.writableNeedDrain) {
      const all = this.#unusedBytes > 0 ? Buffer.concat([...this.#unused, bytes]) : bytes;
      const request = this.#reader.read(all);
      if (typeof request === 'object') {
        if (this.#unusedBytes > 0) this.#unusedBytes = this.#unused.length = 0;
        return this.#parts.handle(request, (this.#response = new PlainResponse(this)));
      }
      this.#keep(bytes);
      if (!request || this.#unused.length === READS_PER_REQUEST) this.#handOver();
    } else {
      this.#keep(bytes);
      if (!this.#response) this.#handOver();
      // Until then it reads on, to see the client leave.
      else if (this.#unusedBytes > bounds.smallBodyBytes || this.#unused.length > MOST_PIPELINED)
        this.socket.pause();
    }
  }

  #keep(bytes: Buffer): void {
    this.#unused.push(bytes);
    this.#unusedBytes += bytes.length;
  }

  #handOver(): void {
    const { socket } = this;
    if (!socket.writable) return;
    for (const [event, listener] of Object.entries(this.#listeners)) socket.off(event, listener);
    // Node reads past the stream, so whatever was left in its buffer could be overtaken.
    while (socket.readableLength > 0) this.#keep(socket.read() as Buffer);
    socket.setTimeout(0).resume();
    this.#parts.onLeft(this);
    this.#parts.handOver(socket);
    socket.emit('data', Buffer.concat(this.#unused));
  }
}
