import type { GraphName } from '../../contract/names.ts';
import type { Need, SocketProtocol } from '../../engines/protocol.ts';
import { saysUnbound, unboundWords } from '../../gremlin/aliases.ts';
import { STATUS } from '../../gremlin/frame.ts';
import type { Frame } from '../../gremlin/frame.ts';
import { writeStatus } from '../../gremlin/response.ts';
import { pause } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import { Refusal } from '../caller.ts';
import type { Context } from '../context.ts';
import type { Awaits } from '../holds.ts';
import type { Upstream } from '../upstream.ts';
import type { Usher } from '../usher.ts';
import type { Credentials } from './credentials.ts';
import { Rejection } from './errand.ts';
import type { Errand } from './errand.ts';
import type { Landing, Link } from './link.ts';
import type { Links } from './links.ts';

const AGAIN_MS = 100;

export interface CourierParts {
  context: Context;
  socket: SocketProtocol;
  usher: Usher;
  links: Links;
  credentials: Credentials;
  /** Sends a frame to the client. */
  relay(this: void, frame: Frame): void;
}

/** Whether an answer proves that nothing ran because the replica lacks an alias. */
export function isUnbound(landing: Landing): boolean {
  if (landing.ending !== 'answered') return false;
  return landing.status.code === STATUS.invalidArguments && saysUnbound(landing.status.message);
}

/** The steps that take any request of one client to a replica. */
export class Courier {
  readonly #parts: CourierParts;

  constructor(parts: CourierParts) {
    this.#parts = parts;
  }

  /**
   * Calls `use` with a link that may take the request, in the same turn of the event loop as the choice:
   * the gateway may acknowledge a newer table at any other. Undefined when only replicas in `avoid` are left.
   */
  async withLink<T>(
    errand: Errand,
    need: Need,
    avoid: ReadonlySet<string>,
    use: (link: Link) => T | Promise<T>,
  ): Promise<T | undefined> {
    const { context, links, usher } = this.#parts;
    const { holds, router, halt } = context;
    let waitedFor: Upstream | undefined;
    while (!errand.gone) {
      const upstream = links.pick(errand.request, need, avoid, waitedFor);
      if (!upstream) {
        if (avoid.size) return undefined;
        await this.holdUntil(errand, need, () => router.pick(need) !== undefined);
        continue;
      }
      const link = links.ready(upstream, errand.request);
      if (link) return use(link);
      const unreached = await links.open(upstream, errand.request);
      waitedFor = unreached === undefined ? upstream : undefined;
      if (unreached === undefined) continue;
      if (holds.leftMs(errand) === 0) {
        const message = `The replica ${upstream.replica} takes no WebSocket (${unreached}). The request was not run: try again.`;
        throw new Rejection(STATUS.temporary, message);
      }
      await pause(AGAIN_MS, halt);
    }
    throw usher.notServed(need);
  }

  /** Sends the request, and relays its partial results. The last answer is left to the caller. */
  async send(
    errand: Errand,
    link: Link,
    patienceMs: number = bounds.socketAnswerMs,
  ): Promise<Landing> {
    const { upstream } = link;
    const { request, frame } = errand;
    upstream.socketRequests++;
    const landing = await link.send({
      id: request.id,
      frame,
      patienceMs,
      onPartial: this.#parts.relay,
    });
    upstream.socketRequests--;
    upstream.meter.count(landing.ending !== 'answered' || landing.status.code >= 500);
    return landing;
  }

  /** Holds a request until `ready`, or refuses it when a graph of `need` does not exist or time is up. */
  async holdUntil(
    errand: Errand,
    need: Need,
    ready: () => boolean,
    awaits?: Awaits,
  ): Promise<void> {
    const { context, usher, credentials } = this.#parts;
    let missing: GraphName | undefined;
    try {
      missing = await usher.holdUntil(errand, need, ready, awaits);
    } catch (error) {
      // The engine was asked about an unknown graph over HTTP, and would not say.
      if (!(error instanceof Refusal)) throw error;
      const { status } = error.reply;
      if (status === STATUS.unauthorized && !credentials.known && credentials.replayable) {
        const { id, format } = errand.request;
        await credentials.answer(
          writeStatus(format, { id, code: STATUS.authenticate, message: '' }),
        );
        return this.holdUntil(errand, need, ready, awaits);
      }
      if (status === STATUS.unauthorized) credentials.forget();
      const denied = status === STATUS.unauthorized || status === STATUS.forbidden;
      const message = context.protocol.complaint(error.reply);
      throw new Rejection(denied ? status : STATUS.serverError, message);
    }
    if (missing) throw this.missing(errand, missing);
  }

  missing({ request }: Errand, graph: GraphName): Rejection {
    const way = request.op === 'bytecode' ? 'bytecode' : 'eval';
    const words = unboundWords(way, ...this.#parts.socket.aliasOf(request, graph));
    return new Rejection(STATUS.invalidArguments, words);
  }
}
