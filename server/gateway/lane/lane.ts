import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { Connection } from './connection.ts';
import type { LaneParts } from './connection.ts';

/**
 * Serves plain requests ahead of Node's HTTP server, whose streams for each request would take a third of
 * the gateway's time. A connection that sends anything else goes to that server for good, with every byte.
 */
export class Lane {
  readonly #server: Server;
  readonly #connections = new Set<Connection>();

  /** Call it before anything else listens for the server's connections. */
  constructor(server: Server, handle: LaneParts['handle']) {
    this.#server = server;
    const event = server instanceof TlsServer ? 'secureConnection' : 'connection';
    const nodesOwn = server.listeners(event);
    const parts: LaneParts = {
      handle,
      handOver: (socket) => nodesOwn.forEach((listener) => void listener.call(server, socket)),
      onLeft: (connection) => this.#connections.delete(connection),
      firstRequestMs: server.headersTimeout,
      keepAliveMs: server.keepAliveTimeout,
    };
    server
      .removeAllListeners(event)
      .on(event, (socket: Socket) => this.#connections.add(new Connection(socket, parts)));
  }

  /** These two also close those that were handed over. */
  closeIdleConnections(): void {
    for (const { idle, socket } of this.#connections) if (idle) socket.destroy();
    this.#server.closeIdleConnections();
  }

  closeAllConnections(): void {
    for (const { socket } of this.#connections) socket.destroy();
    this.#server.closeAllConnections();
  }
}
