import { STATUS_CODES } from 'node:http';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import { checkHeaders } from '../headers.ts';
import type { Response } from '../response.ts';
import { writeWhole } from '../wire/call.ts';

function inTurn(headers: OutgoingHttpHeaders): string[] {
  return Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().flatMap((value) => [name, String(value)]),
  );
}

export interface Line {
  readonly socket: Socket;
  /** The headers that tell a client how long the connection is kept. */
  readonly keptAlive: string;
  onAnswered(keepAlive: boolean): void;
}

/** The answer to a plain request. Its head leaves with the first of its body. */
export class PlainResponse implements Response {
  destroyed = false;
  headersSent = false;
  writableEnded = false;
  statusCode = 0;
  shouldKeepAlive = true;
  readonly #line: Line;
  #onClose: (() => void)[] = [];
  /** Without its framing and its last line. Empty once it has been written. */
  #head = '';
  #framing: 'open' | 'sized' | 'chunked' | 'bodiless' = 'open';

  constructor(line: Line) {
    this.#line = line;
  }

  writeHead(status: number, given: string[] | OutgoingHttpHeaders): void {
    const headers = Array.isArray(given) ? given : inTurn(given);
    checkHeaders(headers);
    let head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? 'unknown'}\r\n`;
    let [dated, sized] = [false, false];
    for (let at = 0; at < headers.length; at += 2) {
      const name = headers[at] ?? '';
      const value = headers[at + 1] ?? '';
      if (name === 'date') dated = true;
      else if (name === 'content-length') sized = true;
      head += `${name}: ${value}\r\n`;
    }
    if (!dated) head += `date: ${new Date().toUTCString()}\r\n`;
    this.#head = head + (this.shouldKeepAlive ? this.#line.keptAlive : 'connection: close\r\n');
    this.#framing = status === 204 || status === 304 ? 'bodiless' : sized ? 'sized' : 'open';
    this.statusCode = status;
    this.headersSent = true;
  }

  write(chunk: Buffer): boolean {
    const { socket } = this.#line;
    // An empty chunk would end the body.
    if (!socket.writable || chunk.length === 0 || this.#framing === 'bodiless') return true;
    socket.cork();
    if (this.#framing === 'open') {
      this.#framing = 'chunked';
      this.#head += 'transfer-encoding: chunked\r\n';
    }
    if (this.#head) socket.write(`${this.#head}\r\n`, 'latin1');
    this.#head = '';
    if (this.#framing === 'chunked') socket.write(`${chunk.length.toString(16)}\r\n`);
    socket.write(chunk);
    if (this.#framing === 'chunked') socket.write('\r\n');
    socket.uncork();
    return !socket.writableNeedDrain;
  }

  end(last: Buffer | string = ''): void {
    if (this.writableEnded) return;
    this.writableEnded = true;
    if (this.destroyed) return;
    if (this.#line.socket.writable) this.#writeRest(this.#framing === 'bodiless' ? '' : last);
    this.#line.onAnswered(this.shouldKeepAlive);
    this.#close();
  }

  /** Once it has ended, the connection is the next request's. */
  destroy(): void {
    if (this.destroyed || this.writableEnded) return;
    this.destroyed = true;
    this.#line.socket.destroy();
    process.nextTick(() => this.#close());
  }

  on(_: 'close', listener: () => void): void {
    this.#onClose.push(listener);
  }

  off(_: 'close', listener: () => void): void {
    this.#onClose = this.#onClose.filter((other) => other !== listener);
  }

  once(event: 'drain', listener: () => void): void {
    this.#line.socket.once(event, () => this.writableEnded || listener());
  }

  #writeRest(last: Buffer | string): void {
    const { socket } = this.#line;
    if (this.#head) {
      const length = this.#framing === 'open' ? `content-length: ${last.length}\r\n` : '';
      const head = `${this.#head}${length}\r\n`;
      if (typeof last === 'string') socket.write(head + last, 'latin1');
      else writeWhole(socket, head, last);
      return;
    }
    socket.cork();
    this.write(typeof last === 'string' ? Buffer.from(last, 'latin1') : last);
    if (this.#framing === 'chunked') socket.write('0\r\n\r\n');
    socket.uncork();
  }

  #close(): void {
    const listeners = this.#onClose;
    this.#onClose = [];
    for (const listener of listeners) listener();
  }
}
