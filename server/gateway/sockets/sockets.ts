import { IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { ProblemError } from '../../contract/api/problem.ts';
import { Bell } from '../../runtime/bell.ts';
import { guardRequest } from '../../runtime/guard.ts';
import { bounds } from '../bounds.ts';
import { Connection } from './connection.ts';
import type { Shared } from './connection.ts';

const TICK_MS = 250;
const GOODBYE_MS = 500;

export function asksForSocket({ headers }: Pick<IncomingMessage, 'headers'>): boolean {
  return headers.upgrade?.toLowerCase().includes('websocket') ?? false;
}

/**
 * Node hands a server that takes upgrades every request that offers one. Java's HTTP client offers h2c
 * with each of its requests, which must stay plain ones.
 */
export class SocketOrPlainMessage extends IncomingMessage {
  declare private offers: boolean;

  get upgrade(): boolean {
    return this.offers && (this.method === 'CONNECT' || asksForSocket(this));
  }

  set upgrade(offers: boolean) {
    this.offers = offers;
  }
}

/** The clients' WebSockets. */
export class Sockets {
  readonly #shared: Shared;
  readonly #allowedHosts: readonly string[];
  readonly #connections = new Set<Connection>();
  readonly #closed = new Bell();
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS).unref();
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: bounds.wholeBodyBytes });

  constructor(shared: Omit<Shared, 'load'>, allowedHosts: readonly string[]) {
    this.#shared = { ...shared, load: { requests: new Set(), bytes: 0 } };
    this.#allowedHosts = allowedHosts;
  }

  get count(): number {
    return this.#server.clients.size;
  }

  accept(request: IncomingMessage, tcp: Duplex, head: Buffer): void {
    const { socket: protocol } = this.#shared;
    const forbidden = guardRequest(request.headers, this.#allowedHosts);
    if (forbidden) return this.#refuse(tcp, new ProblemError('forbidden', forbidden));
    if (request.url?.split('?')[0] !== protocol.path) {
      const detail = `Gremlin over WebSocket is served at ${protocol.path}.`;
      return this.#refuse(tcp, new ProblemError('not-found', detail));
    }
    this.#server.handleUpgrade(request, tcp, head, (socket) => {
      const connection = new Connection(this.#shared, socket, request);
      this.#connections.add(connection);
      socket.on('close', () => this.#closed.ring());
    });
  }

  /** The protocol has no way to warn a client, so a connection is closed when it is least likely in use. */
  closeQuiet(): void {
    const now = performance.now();
    for (const connection of this.#connections) if (connection.isQuiet(now)) connection.close();
  }

  /** Answers what is still open with an error, and closes every connection. */
  async stop(): Promise<void> {
    clearInterval(this.#ticker);
    for (const connection of this.#connections) connection.cut('the gateway stopped');
    await Promise.all(this.#shared.load.requests);
    for (const connection of this.#connections) connection.close();
    await this.#closed.until(() => this.count === 0 || undefined, GOODBYE_MS);
    for (const socket of this.#server.clients) socket.terminate();
  }

  #tick(): void {
    const now = performance.now();
    for (const connection of this.#connections) {
      if (!connection.ended) connection.tick(now);
      else if (this.#connections.delete(connection)) connection.cut('the caller has gone');
    }
  }

  #refuse(tcp: Duplex, { problem }: ProblemError): void {
    const { status, body } = this.#shared.context.protocol.refuse(problem);
    const head = [
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
      'connection: close',
      'content-type: application/json',
      `content-length: ${body.length}`,
    ];
    this.#shared.measure('refused', status, 0);
    tcp.on('error', () => tcp.destroy());
    tcp.end(Buffer.concat([Buffer.from(`${head.join('\r\n')}\r\n\r\n`), body]), () =>
      tcp.destroy(),
    );
  }
}
