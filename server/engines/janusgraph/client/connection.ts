import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { STATUS } from '../../../gremlin/frame.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { tryJson } from '../../../runtime/json.ts';
import { EngineError } from '../../engine.ts';
import type { ServerSettings } from '../../engine.ts';

export type Address = Pick<ServerSettings, 'url' | 'dnsName' | 'credentials'>;

const MIME = 'application/vnd.gremlin-v3.0+json';
/** A server answers pings while its scripts run, so a dead connection need not use up a long script's deadline. */
const PING = { everyMs: 5000, mostMissed: 6 };
/** The shipped configuration closes the connection on a larger request. */
export const REQUEST_BYTES = 65_536;

const response = z.object({
  requestId: z.string().nullable(),
  status: z.object({ code: z.number(), message: z.string().nullish() }),
  result: z.object({ data: z.object({ '@value': z.array(z.unknown()) }).nullish() }),
});
export type Response = z.infer<typeof response>;

export function frameOf(id: string, op: string, args: Record<string, unknown>): Buffer {
  const request = { requestId: id, op, processor: args.session ? 'session' : '', args };
  return Buffer.from(String.fromCharCode(MIME.length) + MIME + JSON.stringify(request));
}

/**
 * One signed-in WebSocket, for requests that have one result. The makers' driver is not used here, as it can
 * give up neither a connect nor a request.
 */
export class Connection {
  /** For scripts that cannot wait for the server's threads: a session has one of its own. */
  readonly session = randomUUID();
  readonly #socket: WebSocket;
  readonly #waiting = new Map<string, (answer: Response | Error) => void>();
  readonly #pinging = setInterval(() => this.#ping(), PING.everyMs).unref();
  #missed = 0;
  #wire: Socket | undefined;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.on('upgrade', (answer) => (this.#wire = answer.socket));
    socket.on('pong', () => (this.#missed = 0));
    socket.on('message', (data: Buffer) => {
      this.#missed = 0;
      const answer = response.safeParse(tryJson(data.toString())).data;
      if (answer?.requestId) this.#waiting.get(answer.requestId)?.(answer);
      else this.#end(new Error(answer?.status.message ?? 'it does not answer in GraphSON 3'));
    });
    socket.on('error', (error) => this.#end(error));
    socket.on('close', () => this.#end(new Error('the connection was closed')));
  }

  static async open(
    { url, dnsName, credentials }: Address,
    signal: AbortSignal,
  ): Promise<Connection> {
    const address = new URL('/gremlin', url.replace(/^http/, 'ws'));
    const options = { perMessageDeflate: false, servername: dnsName };
    const socket = new WebSocket(address, options);
    const connection = new Connection(socket);
    try {
      await once(socket, 'open', { signal });
      await connection.#signIn(url, credentials, signal);
      return connection;
    } catch (error) {
      connection.close();
      if (error instanceof EngineError) throw error;
      const reason = messageOf(signal.aborted ? signal.reason : error);
      const untrusted = /self-signed|unable to (verify|get)/.test(reason);
      const cure = untrusted
        ? ". Name the file of its authority's certificate in NODE_EXTRA_CA_CERTS."
        : '';
      throw new EngineError('unavailable', `${url} cannot be reached: ${reason}${cure}`);
    }
  }

  /** An unknown operation is answered without a script thread. */
  async knock(signal: AbortSignal): Promise<void> {
    const id = randomUUID();
    await this.send(id, frameOf(id, 'graphwarden', {}), signal);
  }

  get open(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Rejects when the answer is lost or `signal` aborts. The request may have run. */
  send(id: string, frame: Buffer, signal: AbortSignal): Promise<Response> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      this.#wire?.ref();
      const giveUp = (): void => settle(new Error(messageOf(signal.reason)));
      const settle = (answer: Response | Error): void => {
        this.#waiting.delete(id);
        // An idle connection must not keep a command from ending.
        if (this.#waiting.size === 0) this.#wire?.unref();
        signal.removeEventListener('abort', giveUp);
        if (answer instanceof Error) reject(answer);
        else resolve(answer);
      };
      this.#waiting.set(id, settle);
      signal.addEventListener('abort', giveUp);
      this.#socket.send(frame, (error) => error && settle(error));
    });
  }

  close(): void {
    this.#end(new Error('the connection was closed'));
  }

  #ping(): void {
    if (this.#waiting.size === 0) return;
    if (this.#missed++ < PING.mostMissed) this.#socket.ping();
    else this.#end(new Error('the connection went silent'));
  }

  #end(error: Error): void {
    clearInterval(this.#pinging);
    for (const settle of [...this.#waiting.values()]) settle(error);
    this.#socket.terminate();
  }

  /** A server asks for credentials at the first request. As in `knock`, that one needs none of its threads. */
  async #signIn(
    url: string,
    credentials: ServerSettings['credentials'],
    signal: AbortSignal,
  ): Promise<void> {
    const id = randomUUID();
    const first = await this.send(id, frameOf(id, 'graphwarden', {}), signal);
    if (first.status.code !== STATUS.authenticate) return;
    if (!credentials) {
      const advice = 'Set GRAPHWARDEN_ENGINE_PASSWORD, or give --password-file.';
      throw new EngineError('refused', `${url} asks for credentials. ${advice}`);
    }
    const sasl = Buffer.from(`\0${credentials.username}\0${credentials.password}`);
    const args = { sasl: sasl.toString('base64'), saslMechanism: 'PLAIN' };
    const { status } = await this.send(id, frameOf(id, 'authentication', args), signal);
    if (status.code === STATUS.unauthorized || status.code === STATUS.authenticate)
      throw new EngineError('refused', `${url} refused the credentials: ${status.message}`);
  }
}
