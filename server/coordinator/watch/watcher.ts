import type { WebSocket } from 'ws';
import type { Touch, WatchMessage, WatchQuery } from '../../contract/api/watch.ts';
import type { Caller } from '../access/gate.ts';

/** A reader with this much unread is cut off. It resumes, so it loses nothing. */
const BACKLOG_BYTES = 16 * 1024 * 1024;
const POLICY_VIOLATION = 1008;
const CLOSE_MS = 1000;
const AS_TEXT = { binary: false };

export const encode = (message: WatchMessage): Buffer => Buffer.from(JSON.stringify(message));

/** Gives the bytes of one message. */
export type Part = () => Buffer | Promise<Buffer>;

/** One client of the watch. */
export class Watcher {
  readonly query: WatchQuery;
  readonly caller: Caller;
  /** Watchers with the same filter get the same bytes. */
  readonly filter: string;
  readonly #socket: WebSocket;
  /** Messages that wait while the client gets what came before them. Null once it has. */
  #held: Buffer[] | null = [];
  #heldBytes = 0;
  #answered = true;

  constructor(socket: WebSocket, query: WatchQuery, caller: Caller) {
    this.caller = caller;
    this.#socket = socket;
    this.query = query;
    this.filter = `${query.cluster} ${query.kinds?.join()}`;
    socket.on('pong', () => (this.#answered = true)).on('error', () => this.cutOff());
    socket.on('message', () => this.expel('The watch takes no messages.'));
  }

  wants(about: Pick<Touch, 'cluster' | 'kind'>): boolean {
    const { cluster, kinds } = this.query;
    return (!cluster || cluster === about.cluster) && (!kinds || kinds.includes(about.kind));
  }

  send(message: Buffer): void {
    if (this.#heldBytes + this.#socket.bufferedAmount > BACKLOG_BYTES) return this.cutOff();
    if (!this.#held) return this.#socket.send(message, AS_TEXT);
    this.#held.push(message);
    this.#heldBytes += message.length;
  }

  /** Sends the first message or the snapshot at the pace of the reader, and then what has waited. */
  async begin(opening: Part[]): Promise<void> {
    for (const part of opening) {
      const bytes = await part();
      const failure = await new Promise((sent) => this.#socket.send(bytes, AS_TEXT, sent));
      if (failure) return this.cutOff();
    }
    const held = this.#held ?? [];
    this.#held = null;
    this.#heldBytes = 0;
    for (const message of held) this.send(message);
  }

  /** Cuts off a client that did not answer the last ping. */
  ping(): void {
    if (!this.#answered) return this.cutOff();
    this.#answered = false;
    this.#socket.ping();
  }

  /** Nothing is sent after this, whether or not the client answers. */
  expel(reason: string): void {
    if (this.#socket.readyState !== this.#socket.OPEN) return;
    this.#socket.close(POLICY_VIOLATION, reason);
    setTimeout(() => this.cutOff(), CLOSE_MS).unref();
  }

  cutOff(): void {
    this.#socket.terminate();
  }
}
