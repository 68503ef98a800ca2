import { randomUUID } from 'node:crypto';
import type { GraphName } from '../../contract/names.ts';
import type { Need, SocketProtocol } from '../../engines/protocol.ts';
import { saysUnbound, unboundWords } from '../../gremlin/aliases.ts';
import { STATUS } from '../../gremlin/frame.ts';
import { writeRequest } from '../../gremlin/request.ts';
import { writeStatus } from '../../gremlin/response.ts';
import { pause } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import { Refusal } from '../http/caller.ts';
import type { Context } from '../context.ts';
import type { Awaits } from '../routing/holds.ts';
import type { Upstream } from '../upstream/upstream.ts';
import type { Credentials } from './credentials.ts';
import { Rejection } from './pending-request.ts';
import type { PendingRequest } from './pending-request.ts';
import type { Call, Landing, Link } from './link.ts';
import type { Links } from './links.ts';
import { signInWith } from './sign-in.ts';

const AGAIN_MS = 100;

export interface SenderParts {
  context: Context;
  socket: SocketProtocol;
  links: Links;
  credentials: Credentials;
}

/** Whether an answer proves that nothing ran because the replica lacks an alias. */
export function isUnbound(landing: Landing): boolean {
  if (landing.ending !== 'answered') return false;
  return landing.status.code === STATUS.invalidArguments && saysUnbound(landing.status.message);
}

function statusOf(landing: Landing): number | undefined {
  return landing.ending === 'answered' ? landing.status.code : undefined;
}

/** The steps that take any request of one client to a replica. */
export class RequestSender {
  readonly #parts: SenderParts;

  constructor(parts: SenderParts) {
    this.#parts = parts;
  }

  /**
   * Calls `use` with a link that may take the request, in the same turn of the event loop as the choice:
   * the gateway may acknowledge a newer table at any other. Undefined when only replicas in `avoid` are left.
   */
  async withLink<T>(
    pending: PendingRequest,
    need: Need,
    avoid: ReadonlySet<string>,
    use: (link: Link) => T | Promise<T>,
  ): Promise<T | undefined> {
    const { context, links } = this.#parts;
    const { admission, holds, router, requests, halt } = context;
    const { open } = pending;
    let waitedFor: Upstream | undefined;
    while (!pending.gone) {
      const upstream = links.pick(pending, need, avoid, waitedFor);
      if (!upstream) {
        if (avoid.size) return undefined;
        await this.holdUntil(pending, need, () => router.pick(need) !== undefined);
        continue;
      }
      if (!requests.seats.has(open, upstream.replica)) {
        await requests.seats.wait(open);
        continue;
      }
      const link = links.ready(upstream, pending.request);
      if (link) return use(link);
      const unreached = await links.open(upstream, pending.request);
      waitedFor = unreached === undefined ? upstream : undefined;
      if (unreached === undefined) continue;
      if (holds.leftMs(pending) === 0) {
        const message = `The replica ${upstream.replica} takes no WebSocket (${unreached}). The request was not run: try again.`;
        throw new Rejection(STATUS.temporary, message);
      }
      await pause(AGAIN_MS, halt);
    }
    throw admission.notServed(need);
  }

  /**
   * Sends a request that is outside a session, or begins one, to the replica of a ready link. `onLink` is
   * told at once which link it takes.
   */
  async place(
    pending: PendingRequest,
    ready: Link,
    onLink: (link: Link) => void,
  ): Promise<Landing> {
    const { socket, links, credentials } = this.#parts;
    // Such a server runs a request as whoever last signed in on its thread, so each signs in on a link of its own.
    const link = socket.forgetsUser && credentials.known ? links.lone(ready.upstream) : ready;
    const call = this.#callOf(pending);
    try {
      onLink(link);
      this.#noteSession(pending, link);
      return await this.#counted(pending, link, () =>
        link === ready ? link.send(call) : signInWith(link, call, pending.request, credentials),
      );
    } finally {
      links.release(link);
    }
  }

  /** Sends a later request of a session. */
  send(pending: PendingRequest, link: Link): Promise<Landing> {
    this.#noteSession(pending, link);
    return this.#counted(pending, link, () => link.send(this.#callOf(pending)));
  }

  async #counted(
    pending: PendingRequest,
    link: Link,
    send: () => Promise<Landing>,
  ): Promise<Landing> {
    const { upstream } = (pending.link = link);
    const began = performance.now();
    const judged = async (): Promise<Landing> => {
      const landing = await send();
      const succeeded = landing.ending === 'answered' && landing.status.code < 300;
      const reason =
        succeeded && this.#parts.socket.distrust?.(pending.request, performance.now() - began);
      return reason ? { ending: 'silent', reason } : landing;
    };
    upstream.socketRequests++;
    const landing = await this.#parts.context.requests.seats
      .use(pending.open, upstream.replica, judged, statusOf)
      .finally(() => upstream.socketRequests--);
    upstream.count(statusOf(landing), began);
    return landing;
  }

  /** Any request of a session but its commit or rollback may leave a transaction open. */
  #noteSession({ request }: PendingRequest, { lastCalls }: Link): void {
    const { session, format, op, endsTransaction } = request;
    const gremlin = this.#parts.socket.endSession;
    if (session === undefined || gremlin === undefined) return;
    if (endsTransaction || op === 'close') return void lastCalls.delete(session);
    if (lastCalls.has(session)) return;
    const id = randomUUID();
    const frame = writeRequest(format, {
      id,
      op: 'eval',
      processor: 'session',
      args: { session, gremlin },
    });
    lastCalls.set(session, { id, frame, patienceMs: bounds.checkMs });
  }

  /** Partial results are relayed as they come. The last answer is left to whoever sends. */
  #callOf({ request, frame, relay }: PendingRequest): Call {
    return { id: request.id, frame, patienceMs: bounds.socketAnswerMs, onPartial: relay };
  }

  /** Holds a request until `ready`, or refuses it when a graph of `need` does not exist or time is up. */
  async holdUntil(
    pending: PendingRequest,
    need: Need,
    ready: () => boolean,
    awaits?: Awaits,
  ): Promise<void> {
    const { context, credentials } = this.#parts;
    let missing: GraphName | undefined;
    try {
      missing = await context.admission.holdUntil(pending, need, ready, awaits);
    } catch (error) {
      // The engine was asked about an unknown graph over HTTP, and would not say.
      if (!(error instanceof Refusal)) throw error;
      const { status } = error.reply;
      if (status === STATUS.unauthorized && !credentials.known && credentials.replayable) {
        const { id, format } = pending.request;
        await credentials.answer(
          writeStatus(format, { id, code: STATUS.authenticate, message: '' }),
        );
        return this.holdUntil(pending, need, ready, awaits);
      }
      if (status === STATUS.unauthorized) credentials.forget();
      const denied = status === STATUS.unauthorized || status === STATUS.forbidden;
      const message = context.protocol.complaint(error.reply);
      throw new Rejection(denied ? status : STATUS.serverError, message);
    }
    if (missing) throw this.missing(pending, missing);
  }

  missing({ request }: PendingRequest, graph: GraphName): Rejection {
    const way = request.op === 'bytecode' ? 'bytecode' : 'eval';
    const words = unboundWords(way, ...this.#parts.socket.aliasOf(request, graph));
    return new Rejection(STATUS.invalidArguments, words);
  }
}
