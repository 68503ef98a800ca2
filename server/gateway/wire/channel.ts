import { connect, isIP } from 'node:net';
import type { Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { hostOf } from '../../contract/names.ts';
import { messageOf } from '../../runtime/errors.ts';
import { bounds } from '../bounds.ts';
import { AnswerReader } from './answer-reader.ts';
import type { Head, Progress } from './answer-reader.ts';
import { headOf, takesBody, writeUpload, writeWhole } from './call.ts';
import type { Call, Failure } from './call.ts';

/** Every channel reads into this, and has done with the bytes before the next read. */
const READ_BUFFER = Buffer.allocUnsafe(64 * 1024);
const TCP_KEEP_ALIVE_MS = 60_000;
/** How long a connection is kept when the server does not say how long it will keep it. */
const IDLE_MS = 4000;
const MOST_IDLE_MS = 600_000;
/** A call must not cross the server's closing of the connection. */
const IDLE_MARGIN_MS = 2000;

export interface Endpoint {
  address: string;
  /** The name in the certificate of a replica that was found by DNS, whose address is a number. */
  servername: string | undefined;
  /** Gremlin Server can follow an error with a second answer, which the next caller would get. */
  closeAfterError: boolean;
}

/** One call's side of a channel. It hears exactly one of `onEnd` and `onFailure`. */
export interface Receiver {
  readonly call: Call;
  /** Whether it may be broken off and sent elsewhere. */
  readonly repeatable: boolean;
  /** Called before the first byte is written. The channel is the receiver's until it has ended. */
  onStart(channel: Channel): void;
  /** These two may throw, which breaks the call. The body's buffers are valid only during the call. */
  onHead(head: Head): void;
  onData(body: Buffer[]): void;
  onEnd(body: Buffer[]): void;
  onFailure(failure: Failure): void;
}

function idleMsOf({ keepAlive }: Head): number {
  const seconds = keepAlive && /timeout=(\d+)/.exec(keepAlive)?.[1];
  return seconds ? Math.min(Number(seconds) * 1000 - IDLE_MARGIN_MS, MOST_IDLE_MS) : IDLE_MS;
}

/** One HTTP/1.1 connection to a replica, with one call at a time. */
export class Channel {
  /** Undefined while it is idle. */
  receiver: Receiver | undefined;
  /** An idle channel may be used until then. */
  usableUntil = 0;
  readonly #socket: Socket;
  readonly #host: string;
  readonly #closeAfterError: boolean;
  readonly #reader = new AnswerReader();
  readonly #onRest: (channel: Channel, reusable: boolean) => void;
  #phase: 'connecting' | 'idle' | 'asked' | 'answering' | 'closed' = 'connecting';
  #silentMs = 0;
  #idleMs = 0;
  #paused = false;
  /** Whether the server is known to have been sent all of the call, and to take it for one. */
  #sentCleanly = false;

  /** `onRest` hears of each end of a call, and of the end of the connection. */
  constructor(endpoint: Endpoint, onRest: (channel: Channel, reusable: boolean) => void) {
    const url = new URL(endpoint.address);
    const secure = url.protocol === 'https:';
    const host = hostOf(endpoint.address);
    const options = {
      host,
      port: Number(url.port) || (secure ? 443 : 80),
      onread: { buffer: READ_BUFFER, callback: (length: number) => this.#read(length) },
    };
    const servername = endpoint.servername ?? (isIP(host) ? undefined : host);
    this.#host = url.host;
    this.#closeAfterError = endpoint.closeAfterError;
    this.#onRest = onRest;
    this.#socket = (secure ? connectTls({ ...options, servername }) : connect(options))
      .setNoDelay()
      .setKeepAlive(true, TCP_KEEP_ALIVE_MS)
      .on(secure ? 'secureConnect' : 'connect', () => this.#write())
      .on('error', (error) => this.close(messageOf(error)))
      .on('end', () => this.#hearEnd())
      .on('close', () => this.close('the connection was closed'));
  }

  send(receiver: Receiver): void {
    this.receiver = receiver;
    if (this.#phase === 'idle') this.#write();
  }

  /** While it is paused the answer waits in the network, and the server's silence does not count. */
  setPaused(paused: boolean): void {
    if (paused === this.#paused) return;
    this.#paused = paused;
    if (paused) this.#socket.pause();
    else this.#socket.resume();
  }

  /** Silence is counted in ticks, so that a gateway that was frozen does not blame the replica. */
  tick(ms: number, now: number): void {
    const call = this.receiver?.call;
    if (!call) return now > this.usableUntil ? this.close('it was idle') : undefined;
    const patienceMs =
      this.#phase === 'connecting'
        ? bounds.connectMs
        : ((this.#phase === 'asked' ? call.headersTimeout : call.bodyTimeout) ?? bounds.answerMs);
    this.#silentMs = this.#paused ? 0 : this.#silentMs + ms;
    if (this.#silentMs > patienceMs) this.close(`nothing for ${patienceMs / 1000} s`, 'silent');
  }

  /** Fails the call that is open, if there is one. */
  close(reason: string, ending: Failure['ending'] = 'broken'): void {
    const { receiver } = this;
    const phase = this.#phase;
    if (phase === 'closed') return;
    this.#phase = 'closed';
    this.receiver = undefined;
    this.#socket.destroy();
    this.#onRest(this, false);
    receiver?.onFailure({ ending: phase === 'connecting' ? 'unsent' : ending, reason });
  }

  #write(): void {
    const { receiver } = this;
    if (!receiver) return;
    const { method, body } = receiver.call;
    const head = headOf(receiver.call, this.#host);
    if (head === undefined) return this.close('the call holds a forbidden character', 'unsent');
    this.#phase = 'asked';
    this.#silentMs = 0;
    this.#reader.expect(method);
    receiver.onStart(this);
    if (!this.receiver) return;
    // A server may ignore the body of another method, and then read it as the next call.
    const understood = !body?.length || takesBody(method);
    if (!body || Buffer.isBuffer(body)) {
      this.#sentCleanly = understood;
      return writeWhole(this.#socket, head, body);
    }
    this.#sentCleanly = false;
    writeUpload(this.#socket, head, body, () => (this.#silentMs = 0)).then(
      () => (this.#sentCleanly = understood),
      (error: unknown) => this.close(messageOf(error)),
    );
  }

  #read(length: number): true {
    this.#silentMs = 0;
    try {
      if (!this.receiver) throw new Error('nothing was asked');
      this.#pass(this.receiver, this.#reader.read(READ_BUFFER, length));
    } catch (error) {
      this.close(`its answer cannot be read: ${messageOf(error)}`);
    }
    return true;
  }

  #hearEnd(): void {
    if (this.receiver && this.#reader.endsAtClose())
      this.#pass(this.receiver, { head: undefined, body: [], ending: 'last' });
    else this.close('the connection was closed');
  }

  #pass(receiver: Receiver, { head, body, ending }: Progress): void {
    if (head) {
      this.#phase = 'answering';
      this.#idleMs = head.status >= 400 && this.#closeAfterError ? 0 : idleMsOf(head);
      receiver.onHead(head);
    }
    if (!ending) return body.length > 0 ? receiver.onData(body) : undefined;
    this.receiver = undefined;
    receiver.onEnd(body);
    const sent = this.#sentCleanly && this.#socket.writableLength === 0;
    if (ending === 'last' || !sent || this.#idleMs <= 0) return this.close('it cannot be reused');
    this.#phase = 'idle';
    this.usableUntil = performance.now() + this.#idleMs;
    this.setPaused(false);
    this.#onRest(this, true);
  }
}
