import type { Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import { BEGIN, IDLE_IN_TRANSACTION_MS } from '../database.ts';

const PROTOCOL_3 = 196_608;
const code = (letter: string): number => letter.charCodeAt(0);
/** Query, Sync and Flush: after these a client waits for an answer. */
const ENDS_REQUEST = ['Q', 'S', 'H'].map(code);
const TERMINATE = code('X');

function frame(type: string, body = ''): Buffer {
  const message = Buffer.from(`${type}0000${body}`, 'latin1');
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

/** PGlite hangs for good when its own idle timeout fires, so the bridge keeps that time in its place. */
const TIMED_BEGIN = frame('Q', `${BEGIN}\0`);
const PLAIN_BEGIN = frame('Q', 'BEGIN\0');

const IDLE = frame('Z', 'I');
const WELCOME = Buffer.concat([
  frame('R', '\0\0\0\0'),
  frame('S', 'client_encoding\0UTF8\0'),
  frame('S', 'standard_conforming_strings\0on\0'),
  IDLE,
]);

/** The whole requests that a client sends, after its greeting has been answered. */
async function* requests(socket: Socket): AsyncGenerator<Buffer[]> {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = 8;
  let greeted = false;
  let request: Buffer[] = [];
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) continue;
    let rest = Buffer.concat(chunks);
    for (;;) {
      needed =
        rest.length < 5 ? 5 : Math.max(5, greeted ? 1 + rest.readInt32BE(1) : rest.readInt32BE(0));
      if (rest.length < needed) break;
      const message = rest.subarray(0, needed);
      rest = rest.subarray(needed);
      if (!greeted) {
        // Anything else asks for encryption, which a private socket does without.
        greeted = message.readInt32BE(4) === PROTOCOL_3;
        socket.write(greeted ? WELCOME : 'N');
      } else if (message[0] === TERMINATE) return;
      else {
        request.push(message.equals(TIMED_BEGIN) ? PLAIN_BEGIN : message);
        if (!ENDS_REQUEST.includes(message.readUInt8(0))) continue;
        yield request;
        request = [];
      }
    }
    chunks = [rest];
    size = rest.length;
  }
}

/**
 * Lets many PostgreSQL clients share PGlite's one session. A client keeps the session from the
 * first message of a request until it is outside any transaction again: if it were lent by message, as
 * `pglite-socket` does, one client's statement can be bound to another's parameters.
 */
export class Bridge {
  readonly #engine: PGlite;
  #released: Promise<void> = Promise.resolve();

  constructor(engine: PGlite) {
    this.#engine = engine;
  }

  /** Resolves when the client has gone. Rejects only when the engine itself has failed. */
  async serve(socket: Socket): Promise<void> {
    const incoming = requests(socket);
    let release: (() => void) | undefined;
    socket.on('timeout', () => socket.destroy()).on('error', () => socket.destroy());
    for (;;) {
      const next = await incoming.next().catch(() => ({ done: true }) as const);
      if (next.done) break;
      socket.setTimeout(0);
      release ??= await this.lockSession();
      const answer = await this.#execute(next.value);
      socket.write(answer);
      if (answer.subarray(-IDLE.length).equals(IDLE)) {
        release();
        release = undefined;
      } else socket.setTimeout(IDLE_IN_TRANSACTION_MS);
    }
    socket.destroy();
    if (!release) return;
    await this.#execute([frame('S'), frame('Q', 'ROLLBACK\0')]);
    release();
  }

  /** Waits for the session, and gives the function that hands it on. */
  lockSession(): Promise<() => void> {
    return new Promise((granted) => {
      this.#released = this.#released.then(() => new Promise((release) => granted(release)));
    });
  }

  async #execute(messages: Buffer[]): Promise<Buffer> {
    const answer: Buffer[] = [];
    const onRawData = (data: Uint8Array): void => void answer.push(Buffer.from(data));
    for (const message of messages) {
      await this.#engine.execProtocolRawStream(message, { onRawData, syncToFs: false });
    }
    return Buffer.concat(answer);
  }
}
