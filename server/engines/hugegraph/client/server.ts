import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Agent } from 'undici';
import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import { backoffMs } from '../../../runtime/backoff.ts';
import { tryJson } from '../../../runtime/json.ts';
import { pause, withDeadline } from '../../../runtime/pause.ts';
import { Slots } from '../../../runtime/slots.ts';
import { EngineError } from '../../engine.ts';
import type { ServerSettings } from '../../engine.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import type { Call } from './call.ts';
import { failureOfAnswer, failureOfCall, lostRaceToOpen } from './failures.ts';
import { Gremlin } from './gremlin.ts';

const READ_MS = 15_000;
const WRITE_MS = 45_000;
const OPEN_ATTEMPTS = 10;
const BUSY_ATTEMPTS = 12;
const BUSY_BACKOFF = { firstMs: 20, maxMs: 500 };

const dispatcher = new Agent();

export function graphRoute({ space, name }: GraphName): string {
  return `/graphspaces/${encodeURIComponent(space)}/graphs/${encodeURIComponent(name)}`;
}

interface Answer {
  status: number;
  text: string;
}

/** The calls to one HugeGraph server. Each has a deadline, and fails with an `EngineError`. */
export class Server {
  readonly url: string;
  readonly gremlin: Gremlin;
  /** Its version is one whose private fields are known. */
  tested = false;
  /**
   * For whatever makes it close a graph. Two closings at once can hold its task threads until it is restarted:
   * then no task of a graph with a local scheduler runs, and every closing takes 30 s.
   */
  readonly closings = new Slots(1);
  readonly #settings: Omit<ServerSettings, 'id'>;
  readonly #authorization: string | undefined;

  constructor(settings: Omit<ServerSettings, 'id'>) {
    const { url, gremlinUrl, credentials } = settings;
    const pair = credentials && Buffer.from(`${credentials.username}:${credentials.password}`);
    this.url = new URL(url).origin;
    this.#settings = settings;
    this.#authorization = pair ? `Basic ${pair.toString('base64')}` : undefined;
    this.gremlin = new Gremlin(this.url, gremlinUrl, this.#authorization, (...call) =>
      this.#call(...call),
    );
  }

  get master(): boolean {
    return this.#settings.master;
  }

  async get<T>(path: string, shape: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const call = { origin: this.url, method: 'GET', path, writes: false } as const;
    // A list opens every graph, and can lose the race to open each one that is being created.
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#call(call, shape, signal);
      } catch (error) {
        if (attempt === OPEN_ATTEMPTS || !lostRaceToOpen(error)) throw error;
      }
    }
  }

  /** A GET of which only the outcome matters. */
  async touch(path: string, signal: AbortSignal): Promise<void> {
    await this.get(path, z.unknown(), signal);
  }

  write(
    method: 'POST' | 'PUT' | 'DELETE',
    path: string,
    body: unknown,
    signal: AbortSignal,
  ): Promise<unknown> {
    return this.#call({ origin: this.url, method, path, body, writes: true }, z.unknown(), signal);
  }

  /**
   * Fails until the server has finished starting. REST answers earlier, but a graph that is opened then
   * can never be bound, so this comes before any call that may open one.
   */
  async started(signal: AbortSignal): Promise<void> {
    // Where REST cannot pass the password on, the port may be the only way.
    await this.gremlin.run(SCRIPTS.nothing, {}, signal).catch(async (error: unknown) => {
      if (this.gremlin.hasPort || !(await this.gremlin.findPort(signal))) throw error;
    });
  }

  async #call<T>(call: Call, shape: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    if (signal.aborted) throw failureOfCall(call.origin, signal.reason, false);
    const { status, text } = await withDeadline(
      call.writes ? WRITE_MS : READ_MS,
      signal,
      (deadline) => this.#sendWhenFree(call, deadline),
    ).catch((error: unknown) => {
      throw failureOfCall(call.origin, error, call.writes);
    });
    const body = tryJson(text);
    if (status >= 300) throw failureOfAnswer(status, body, call.writes);
    const parsed = shape.safeParse(body);
    if (parsed.success) return parsed.data;
    throw new EngineError(
      'refused',
      `${call.origin}${call.path} did not answer as HugeGraph 1.7 does.`,
      {
        cause: parsed.error,
      },
    );
  }

  /** A busy server answers 503 without running the call. On two cores, three calls at once make it busy. */
  async #sendWhenFree(call: Call, signal: AbortSignal): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      const answer = await this.#send(call, signal);
      if (answer.status !== 503 || attempt === BUSY_ATTEMPTS) return answer;
      await pause(backoffMs(BUSY_BACKOFF, attempt), signal);
      if (signal.aborted) return answer;
    }
  }

  async #send(call: Call, signal: AbortSignal): Promise<Answer> {
    const answer = await dispatcher.request({
      origin: call.origin,
      path: call.path,
      method: call.method,
      headers: {
        accept: 'application/json',
        'content-type': 'application/json',
        authorization: call.authorization ?? this.#authorization,
      },
      body: call.body === undefined ? null : JSON.stringify(call.body),
      signal,
      // undici checks the certificate against this, though its types do not say so.
      ...{ servername: this.#settings.dnsName },
    });
    const bytes = Buffer.from(await answer.body.arrayBuffer());
    // Some routes compress whether or not they were asked to.
    const plain =
      answer.headers['content-encoding'] === 'gzip' ? await promisify(gunzip)(bytes) : bytes;
    return { status: answer.statusCode, text: plain.toString() };
  }
}

/** One server, and the others of its cluster: null when they are not known. */
export interface Servers {
  self: Server;
  peers: Server[] | null;
}
