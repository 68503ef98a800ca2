import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import { STATUS } from '../../gremlin/frame.ts';
import type { Frame } from '../../gremlin/frame.ts';
import { readStatus } from '../../gremlin/response.ts';
import type { Status } from '../../gremlin/response.ts';
import { messageOf } from '../../runtime/errors.ts';
import { bounds } from '../bounds.ts';
import type { Upstream } from '../upstream/upstream.ts';
import type { Failure } from '../upstream/exchange.ts';

const TOO_BIG = 1009;

/** The last answer to a request. It has no frame when the server could not read the request. */
export interface Answer {
  ending: 'answered';
  status: Status;
  frame: Frame | undefined;
}

export type Landing = Answer | Failure;

export interface Call {
  id: string;
  frame: Frame;
  /** How long the replica may send nothing for it. */
  patienceMs: number;
  onPartial?(frame: Frame): void;
}

interface Flight extends Call {
  heardAt: number;
  /** `unheard` while nothing has come for it, and `suspect` if an answer without an id may be its own. */
  progress: 'unheard' | 'suspect' | 'heard';
  settle(landing: Landing): void;
}

/**
 * One client's WebSocket to one replica. No two clients share one: the server keeps the user, the
 * serializer and the sessions with the connection.
 */
export class Link {
  readonly upstream: Upstream;
  /** Gives the reason when no connection was made. */
  readonly connected: Promise<string | undefined>;
  /** Why it has closed. */
  closed: string | undefined;
  sessions = 0;
  /** By session, the call that must run before it ends. */
  readonly lastCalls = new Map<string, Call>();
  usedAt = performance.now();
  readonly #socket: WebSocket;
  readonly #flights = new Map<string, Flight>();
  /** Answers without an id, whose requests are not known yet. */
  readonly #strays: Status[] = [];
  #abandoned: string | undefined;
  #tcp: Socket | undefined;
  #bytesRead = 0;
  #heardAt = performance.now();
  #pingedAt: number | undefined;

  constructor(upstream: Upstream, path: string, headers: Record<string, string>) {
    this.upstream = upstream;
    const socket = new WebSocket(new URL(path, upstream.address.replace(/^http/, 'ws')), {
      headers,
      // The library hands it to TLS, though its types do not say so.
      ...{ servername: upstream.servername },
      handshakeTimeout: bounds.connectMs,
      maxPayload: bounds.answerFrameBytes,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    this.connected = new Promise((resolve) => {
      socket.on('open', () => resolve(undefined));
      socket.on('close', () => resolve(this.closed ?? 'the connection was closed'));
    });
    socket.on('upgrade', (response) => (this.#tcp = response.socket));
    socket.on('unexpected-response', (_, { statusCode }) =>
      this.close(`it answered the handshake with ${statusCode}`),
    );
    socket.on('message', (data: Buffer, binary) => this.#receive({ data, binary }));
    socket.on('error', (error) => this.#fail('broken', messageOf(error)));
    socket.on('close', (code, words) => {
      if (code === TOO_BIG) this.close(`it refused a frame as too large: ${String(words)}`);
      else this.#fail('broken', 'the connection was closed');
    });
  }

  get idle(): boolean {
    return this.#flights.size === 0 && this.sessions === 0;
  }

  /** It never rejects. No other call with this id may be open. */
  send(call: Call): Promise<Landing> {
    if (this.#socket.readyState !== WebSocket.OPEN) {
      this.close('the connection was closed');
      return Promise.resolve({ ending: 'unsent', reason: this.closed ?? '' });
    }
    return new Promise((settle) => {
      this.usedAt = performance.now();
      this.#flights.set(call.id, { ...call, heardAt: this.usedAt, progress: 'unheard', settle });
      this.#socket.send(call.frame.data, { binary: call.frame.binary });
    });
  }

  /** While it is paused, the server's results wait in the network and then in the server. */
  setPaused(paused: boolean): void {
    if (paused) this.#socket.pause();
    else this.#socket.resume();
  }

  /** Pings tell a slow request from a silent server. `lost`: the coordinator has reported the replica. */
  tick(now: number, lost: boolean): void {
    const bytesRead = this.#tcp?.bytesRead ?? 0;
    const { isPaused, readyState } = this.#socket;
    if (bytesRead !== this.#bytesRead || isPaused) {
      [this.#bytesRead, this.#heardAt, this.#pingedAt] = [bytesRead, now, undefined];
    }
    for (const flight of this.#flights.values()) {
      if (isPaused) flight.heardAt = now;
      if (now - flight.heardAt < flight.patienceMs) continue;
      this.#land(flight, { ending: 'silent', reason: `nothing for ${flight.patienceMs / 1000} s` });
    }
    const patienceMs = lost ? bounds.lostPongMs : bounds.pongMs;
    if (this.#pingedAt !== undefined) {
      if (now - this.#pingedAt >= patienceMs) this.#fail('silent', 'it does not answer pings');
    } else if (
      !this.idle &&
      readyState === WebSocket.OPEN &&
      now - this.#heardAt >= bounds.pingMs
    ) {
      this.#pingedAt = now;
      this.#socket.ping();
    }
  }

  /** A server interrupts a session's thread when its connection closes. False if others use the link too. */
  killSession(): boolean {
    if (this.sessions !== 1 || this.#flights.size !== 1) return false;
    this.lastCalls.clear();
    this.close('one of its requests was stopped');
    return true;
  }

  /**
   * Closes it once nobody needs it. A server works on a request outside a session whether its connection is open or not,
   * so the link stays until that answers. Closing does end one that is sending results.
   */
  abandon(reason: string): void {
    this.#abandoned = reason;
    const silent = [...this.#flights.values()].some(({ progress }) => progress !== 'heard');
    if (this.sessions > 0 || !silent) this.close(reason);
    else this.#socket.resume();
  }

  /** The server then ends the link's sessions. */
  close(reason: string, ending: Failure['ending'] = 'broken'): void {
    if (this.closed !== undefined) return;
    this.closed = reason;
    this.upstream.sessions -= this.sessions;
    this.sessions = 0;
    this.#strays.length = 0;
    const orderly = this.#flights.size === 0 && ending === 'broken' && !this.#socket.isPaused;
    for (const flight of this.#flights.values()) this.#land(flight, { ending, reason });
    if (
      this.lastCalls.size > 0 &&
      ending === 'broken' &&
      this.#socket.readyState === WebSocket.OPEN
    )
      void this.#endSessions();
    else if (orderly) this.#socket.close();
    else this.#socket.terminate();
  }

  countSession(change: 1 | -1): void {
    if (this.closed !== undefined) return;
    this.sessions += change;
    this.upstream.sessions += change;
  }

  /** Each last call waits behind whatever its session is running. */
  async #endSessions(): Promise<void> {
    const giveUp = setTimeout(() => this.#socket.terminate(), bounds.answerMs).unref();
    this.#socket.once('close', () => clearTimeout(giveUp)).resume();
    await Promise.all([...this.lastCalls.values()].map((call) => this.send(call)));
    this.#socket.close();
  }

  #fail(ending: Failure['ending'], reason: string): void {
    // A server may close an idle connection at any time.
    if (this.closed === undefined && (!this.#tcp || !this.idle)) this.upstream.suspect(reason);
    this.close(reason, ending);
  }

  #receive(frame: Frame): void {
    const status = readStatus(frame);
    if (!status) return this.close('its answer cannot be read');
    if (status.id === null) {
      for (const flight of this.#flights.values()) {
        if (flight.progress === 'unheard') flight.progress = 'suspect';
      }
      this.#strays.push(status);
    }
    // A timeout can be answered twice, and the second answer has no flight.
    const flight = status.id === null ? undefined : this.#flights.get(status.id);
    if (flight && status.code === STATUS.partial) {
      flight.progress = 'heard';
      flight.heardAt = performance.now();
      flight.onPartial?.(frame);
    } else if (flight) {
      this.#land(flight, { ending: 'answered', status, frame });
    }
    if (this.#strays.length) this.#blame();
    if (this.#abandoned !== undefined) this.abandon(this.#abandoned);
  }

  /** A request that the server could not read is the one left when the others have been answered. */
  #blame(): void {
    const suspects = [...this.#flights.values()].filter(({ progress }) => progress === 'suspect');
    if (suspects.length > this.#strays.length) return;
    for (const [at, status] of this.#strays.splice(0).entries()) {
      const flight = suspects[at];
      if (flight) this.#land(flight, { ending: 'answered', status, frame: undefined });
    }
  }

  #land(flight: Flight, landing: Landing): void {
    this.#flights.delete(flight.id);
    this.usedAt = performance.now();
    flight.settle(landing);
  }
}
