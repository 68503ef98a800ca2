import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { STATUS } from '../../../gremlin/frame.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { tryJson } from '../../../runtime/json.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { Connection, frameOf, REQUEST_BYTES } from './connection.ts';
import type { Address, Response } from './connection.ts';
import type { Script } from './script.ts';

const DEADLINE_MS = 30_000;
/** A script that has waited this long for a thread shows that clients have them all. */
export const BUSY_MS = 2000;
const IDLE = { most: 4, forMs: 30_000 };
const TOO_MANY_REQUESTS = 429;

export interface RunOptions {
  signal: AbortSignal;
  /** The server stops the script after this long too. */
  deadlineMs?: number;
  /** It changes something, so a lost answer is `outcomeUnknown` and not `unavailable`. */
  writes?: boolean;
  /** It waits for one of the server's script threads, however busy they are. */
  pooled?: boolean;
}

/** A piece of a large input, in characters. Each can take six bytes in a request. */
const PIECE = 10_000;
const KEEP_PIECE = 'graphwardenInput += graphwardenPiece; null';

function requestOf(
  id: string,
  gremlin: string,
  bindings: object,
  deadlineMs: number,
  session?: string,
): Buffer {
  return frameOf(id, 'eval', {
    ...(session && { session, manageTransaction: true }),
    gremlin,
    language: 'gremlin-groovy',
    bindings,
    evaluationTimeout: { '@type': 'g:Int64', '@value': Math.ceil(deadlineMs) },
  });
}

/** Whether a server would take this in one request. */
export function fits({ text }: Script, input: unknown): boolean {
  const bindings = { graphwardenInput: JSON.stringify([input]) };
  return requestOf(randomUUID(), text, bindings, 1e9, randomUUID()).length <= REQUEST_BYTES;
}

/** Gathers an input that no request can hold in the connection's session, where the script then finds it. */
async function sendInPieces(
  connection: Connection,
  input: string,
  signal: AbortSignal,
): Promise<void> {
  // A character outside the basic plane is two, which must not be parted.
  const pieces = input.match(new RegExp(`[^]{1,${PIECE}}`, 'gu')) ?? [];
  for (const [place, graphwardenPiece] of pieces.entries()) {
    const id = randomUUID();
    const bindings = { graphwardenPiece, ...(place === 0 && { graphwardenInput: '' }) };
    const { status } = await connection.send(
      id,
      requestOf(id, KEEP_PIECE, bindings, DEADLINE_MS, connection.session),
      signal,
    );
    if (status.code !== STATUS.success) throw new Error(status.message || `status ${status.code}`);
  }
}

/**
 * Runs scripts on one JanusGraph server, over WebSocket, which is all that the shipped one speaks. A script
 * has a connection to itself, so one that is given up or fails can harm no other.
 */
export class Server {
  readonly url: string;
  /** Clients have all its script threads, so ours run in sessions, at the cost of being compiled for each. */
  busy = false;
  readonly #settings: Address;
  readonly #idle = new Map<Connection, NodeJS.Timeout>();

  constructor(settings: Address) {
    this.url = settings.url;
    this.#settings = settings;
  }

  /** Gives what the script's `answer` returned for `input`. A script that throws is `refused`, in its words. */
  async run<T>(
    script: Script,
    input: unknown,
    output: z.ZodType<T>,
    { signal, deadlineMs = DEADLINE_MS, writes = false, pooled }: RunOptions,
  ): Promise<T> {
    const id = randomUUID();
    const graphwardenInput = JSON.stringify([input]);
    const unanswered = (reason: string): EngineError =>
      new EngineError(writes ? 'outcomeUnknown' : 'unavailable', `${this.url}: ${reason}`);

    const { status, result } = await withDeadline(deadlineMs, signal, async (within) => {
      const connection = this.#takeIdle() ?? (await this.connect(within));
      const { session } = connection;
      if (writes && !this.busy) await this.#lookForThread(connection, within);
      let frame = requestOf(
        id,
        script.text,
        { graphwardenInput },
        deadlineMs,
        (pooled ?? !this.busy) ? undefined : session,
      );
      let answer: Response;
      try {
        if (frame.length > REQUEST_BYTES) {
          await sendInPieces(connection, graphwardenInput, within);
          frame = requestOf(id, script.text, {}, deadlineMs, session);
        }
        answer = await connection.send(id, frame, within);
      } catch (error) {
        connection.close();
        // What silenced this one has likely silenced the idle ones, and each would cost another deadline.
        if (!signal.aborted) this.close();
        throw unanswered(messageOf(error));
      }
      this.#keep(connection);
      return answer;
    });

    const words = status.message || `status ${status.code}`;
    if (status.code === TOO_MANY_REQUESTS) throw new EngineError('unavailable', words);
    if (status.code === STATUS.temporary || status.code === STATUS.timeout) throw unanswered(words);
    if (status.code !== STATUS.success) throw new EngineError('refused', words);
    const { success, data, error } = output.safeParse(tryJson(String(result.data?.['@value'][0])));
    if (success) return data;
    const [issue] = error.issues;
    throw new EngineError(
      'refused',
      `${this.url} gave an unexpected answer to ${script.name}: ${issue?.path.join('.')} ${issue?.message}`,
    );
  }

  connect(signal: AbortSignal): Promise<Connection> {
    return Connection.open(this.#settings, signal);
  }

  /** Ends the idle connections. It can be used again. */
  close(): void {
    for (const connection of [...this.#idle.keys()]) this.#forget(connection).close();
  }

  /** A change cannot be taken back from the line for the threads, so a script that does nothing goes ahead of it. */
  async #lookForThread(connection: Connection, signal: AbortSignal): Promise<void> {
    const id = randomUUID();
    const frame = requestOf(id, 'null', {}, DEADLINE_MS);
    await withDeadline(BUSY_MS, signal, (within) => connection.send(id, frame, within)).catch(
      () => (this.busy = true),
    );
  }

  #takeIdle(): Connection | undefined {
    for (const connection of [...this.#idle.keys()].reverse())
      if (this.#forget(connection).open) return connection;
    return undefined;
  }

  #keep(connection: Connection): void {
    if (this.#idle.size >= IDLE.most) return connection.close();
    const timer = setTimeout(() => this.#forget(connection).close(), IDLE.forMs).unref();
    this.#idle.set(connection, timer);
  }

  #forget(connection: Connection): Connection {
    clearTimeout(this.#idle.get(connection));
    this.#idle.delete(connection);
    return connection;
  }
}
