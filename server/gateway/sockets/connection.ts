import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { WebSocket } from 'ws';
import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import type { SocketProtocol } from '../../engines/protocol.ts';
import { STATUS } from '../../gremlin/frame.ts';
import type { Format, Frame } from '../../gremlin/frame.ts';
import { readRequest } from '../../gremlin/request.ts';
import type { GremlinRequest } from '../../gremlin/request.ts';
import { writeStatus } from '../../gremlin/response.ts';
import { bounds } from '../bounds.ts';
import type { Context } from '../context.ts';
import type { Measure } from '../metrics/metrics.ts';
import { Credentials } from './credentials.ts';
import { Dispatcher } from './dispatcher.ts';
import { PendingRequest, Rejection, rejectionOf } from './pending-request.ts';
import { Lines } from './lines.ts';
import { Links } from './links.ts';
import type { Client } from './pending-request.ts';

const GOING_AWAY = 1001;
const UNSUPPORTED = 1003;

/** What all connections share. */
export interface Shared {
  context: Context;
  socket: SocketProtocol;
  measure: Measure;
  /** Aborts when a gateway that is stopping takes no more requests. */
  lastCall: AbortSignal;
  /** The open requests, and the size of their frames. */
  load: { requests: Set<Promise<void>>; bytes: number };
}

/** One client's WebSocket: its frames, its bounds and its backpressure. */
export class Connection {
  readonly #shared: Shared;
  readonly #socket: WebSocket;
  readonly #left = new AbortController();
  readonly #credentials: Credentials;
  readonly #client: Client;
  readonly #links: Links;
  readonly #dispatcher: Dispatcher;
  readonly #lines = new Lines();
  #open = 0;
  #bytes = 0;
  #activeAt = performance.now();
  #pingedAt = performance.now();
  /** Since when the client has taken nothing of the answers that wait for it. */
  #cloggedAt: number | undefined;

  constructor(shared: Shared, socket: WebSocket, { headers, socket: tcp }: IncomingMessage) {
    const { context, socket: protocol } = shared;
    this.#shared = shared;
    this.#socket = socket;
    setMaxListeners(0, this.#left.signal);
    const send = (frame: Frame): boolean => this.#send(frame);
    const left = this.#left.signal;
    const credentials = new Credentials(send, headers.authorization, left);
    const replica = headers[REPLICA_HEADER]?.toString();
    this.#client = { address: tcp.remoteAddress, replica, left, credentials, send };
    const links = new Links(context, protocol.path, headers, credentials);
    this.#credentials = credentials;
    this.#links = links;
    this.#dispatcher = new Dispatcher({ ...shared, links, credentials });
    socket.on('message', (data: Buffer, binary) => this.#receive({ data, binary }));
    // After an error, such as too large a frame, the library closes the socket with the reason.
    for (const event of ['error', 'close']) {
      socket.on(event, () => {
        this.#left.abort();
        links.abandon('the caller has gone');
      });
    }
  }

  /** Its client has left, and no server is at work for it. */
  get ended(): boolean {
    return this.#socket.readyState === WebSocket.CLOSED && this.#open === 0;
  }

  get sessions(): number {
    return this.#dispatcher.sessions.live;
  }

  /** Whether closing it now would most likely fail nothing that could still be served. */
  isQuiet(now: number): boolean {
    if (this.#open > 0 || this.sessions > 0) return false;
    return this.#shared.lastCall.aborted || now - this.#activeAt >= bounds.quietMs;
  }

  tick(now: number): void {
    this.#links.tick(now);
    const { sendTimeoutMs } = this.#shared.context;
    if (now - (this.#cloggedAt ?? now) > sendTimeoutMs) return this.#socket.terminate();
    // No pong is demanded: Python's driver sends none between requests. TCP finds a peer that is gone.
    if (now - this.#pingedAt < bounds.clientPingMs) return;
    this.#pingedAt = now;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.ping();
  }

  /** Ends the open requests, each with its error, and the sessions. */
  cut(reason: string): void {
    this.#left.abort();
    this.#links.close(reason);
  }

  close(): void {
    this.#socket.resume();
    this.#socket.close(GOING_AWAY, 'The gateway is stopping.');
  }

  get #full(): boolean {
    return this.#open >= bounds.requestsPerSocket || this.#bytes >= bounds.bytesPerSocket;
  }

  #receive(frame: Frame): void {
    // A request that could not be answered must not run.
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#activeAt = performance.now();
    const request = readRequest(frame);
    if ('unreadable' in request) {
      const message = `The request cannot be read: ${request.unreadable}.`;
      if (!request.format) return this.#socket.close(UNSUPPORTED, message);
      return this.#refuse(request.format, request.id, STATUS.invalidArguments, message);
    }
    const { id, format } = request;
    if (request.op === 'authentication') {
      if (this.#credentials.asking) return this.#credentials.hear(request.sasl ?? '');
      const message = 'Message with op code [authentication] is not recognized.';
      return this.#refuse(format, id, STATUS.malformed, message);
    }
    const obstacle = this.#obstacle(request, frame);
    if (obstacle === undefined) return this.#admit(request, frame);
    this.#refuse(format, id, STATUS.temporary, `${obstacle} The request was not run: try again.`);
    // Only a close makes a driver go elsewhere.
    if (this.isQuiet(this.#activeAt)) this.close();
  }

  #obstacle({ session }: GremlinRequest, { data }: Frame): string | undefined {
    const { lastCall, load } = this.#shared;
    const inSession = session !== undefined && this.#dispatcher.sessions.linkOf(session);
    if (lastCall.aborted && !inSession) return 'The gateway is stopping.';
    if (load.bytes + data.length > bounds.socketBytes) {
      return 'The gateway has as many requests open as it may.';
    }
    return this.#full && this.#credentials.asking
      ? 'Too many requests were sent ahead of the credentials.'
      : undefined;
  }

  #admit(request: GremlinRequest, frame: Frame): void {
    const { load } = this.#shared;
    const pending = new PendingRequest(request, frame, this.#client, this.#shared.context.requests);
    const count = (change: 1 | -1): void => {
      this.#open += change;
      this.#bytes += change * pending.bytes;
      load.bytes += change * pending.bytes;
      this.#activeAt = performance.now();
      this.#regulate();
    };
    count(1);
    // A server runs a session's requests one by one, and answers are told apart by their id alone.
    const { id, session } = request;
    const keys = session === undefined ? [id] : [id, `session ${session}`];
    const done = this.#lines
      .join(keys, () => this.#serve(pending))
      .then(() => {
        load.requests.delete(done);
        count(-1);
      });
    load.requests.add(done);
  }

  async #serve(pending: PendingRequest): Promise<void> {
    const { context, measure } = this.#shared;
    const { open, request } = pending;
    const { status, frame } = await this.#dispatcher.serve(pending).catch((error: unknown) => {
      let rejection = rejectionOf(error);
      if (!rejection) context.log.error({ err: error }, 'A request failed in the gateway itself.');
      rejection ??= new Rejection(
        STATUS.serverError,
        'The gateway failed. Its log has the reason.',
      );
      return { status: { code: rejection.code, message: rejection.message }, frame: undefined };
    });
    pending.answer(status, frame);
    const seconds = (performance.now() - open.began) / 1000;
    measure(request.session === undefined ? 'socket' : 'session', pending.status, seconds);
    context.requests.end(open, pending.status);
  }

  #refuse(format: Format, id: string | undefined, code: number, message: string): void {
    this.#send(writeStatus(format, { id: id ?? null, code, message }));
    this.#shared.measure('refused', code, 0);
  }

  #send({ data, binary }: Frame): boolean {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(data, { binary }, this.#onWritten);
    this.#regulate();
    return true;
  }

  readonly #onWritten = (): void => {
    if (this.#cloggedAt === undefined) return;
    this.#cloggedAt = performance.now();
    this.#regulate();
  };

  /** Reads from neither side while the client lags, nor from the client while too much is open. */
  #regulate(): void {
    const socket = this.#socket;
    if (socket.readyState !== WebSocket.OPEN) return;
    const clogged = socket.bufferedAmount > bounds.unreadBytes;
    if (clogged !== (this.#cloggedAt !== undefined)) {
      this.#cloggedAt = clogged ? performance.now() : undefined;
      this.#links.setPaused(clogged);
    }
    // The answer to a challenge is behind whatever the client has sent before it.
    const wait = clogged || (this.#full && !this.#credentials.asking);
    if (wait && !socket.isPaused) socket.pause();
    else if (!wait && socket.isPaused) socket.resume();
  }
}
