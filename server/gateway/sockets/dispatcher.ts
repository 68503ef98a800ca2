import { MOST_GRAPHS } from '../../engines/protocol.ts';
import type { Aim, Need, SessionMemory } from '../../engines/protocol.ts';
import { STATUS } from '../../gremlin/frame.ts';
import { Slots } from '../../runtime/slots.ts';
import { bounds } from '../bounds.ts';
import { delegate } from '../changes/delegate.ts';
import { outcomeUnknown } from '../http/forwarder.ts';
import { keepsSession } from '../routing/choose.ts';
import { RequestSender, isUnbound } from './sender.ts';
import type { SenderParts } from './sender.ts';
import { Rejection } from './pending-request.ts';
import type { PendingRequest } from './pending-request.ts';
import type { Answer, Landing, Link } from './link.ts';
import { changeSchema } from './schema-script.ts';
import { sessionLost, Sessions } from './sessions.ts';

function answerOf(landing: Landing, replica: string): Answer {
  if (landing.ending === 'answered') return landing;
  throw outcomeUnknown(replica, landing);
}

/** Decides where each request of one client goes. A request is sent again only if it provably did not run. */
export class Dispatcher {
  readonly sessions = new Sessions();
  readonly #parts: SenderParts;
  readonly #sender: RequestSender;
  readonly #loneLinks = new Slots(bounds.loneLinksPerSocket);

  constructor(parts: SenderParts) {
    this.#parts = parts;
    this.#sender = new RequestSender(parts);
  }

  /** Gives the last answer, or throws the reason for none. Two requests of a session must not overlap. */
  serve(pending: PendingRequest): Promise<Answer> {
    const { session, op } = pending.request;
    if (session === undefined) return this.#serve(pending);
    if (op === 'close') return this.#close(pending, session);
    const memory = this.sessions.memoryOf(session);
    if (memory.defining.size === 0) return this.#serve(pending, memory);
    return this.#serveWhileDefining(pending, memory);
  }

  /** `aim` forgets a schema change when it sees the commit. If that fails, the next one must be an operation too. */
  async #serveWhileDefining(pending: PendingRequest, memory: SessionMemory): Promise<Answer> {
    const defining = [...memory.defining];
    let succeeded = false;
    try {
      const answer = await this.#serve(pending, memory);
      succeeded = answer.status.code < 400;
      return answer;
    } finally {
      if (!succeeded) for (const graph of defining) memory.defining.add(graph);
    }
  }

  async #serve(pending: PendingRequest, memory?: SessionMemory): Promise<Answer> {
    const { context, socket } = this.#parts;
    const { request } = pending;
    const { session } = request;
    const aim = socket.aim(request, (graph) => !!context.mirror.state.graphNamed(graph), memory);
    if (aim.refusal) throw new Rejection(STATUS.invalidArguments, aim.refusal);
    if (aim.graphs.length + aim.unlisted.length > MOST_GRAPHS) {
      const message = `A request may name at most ${MOST_GRAPHS} graphs.`;
      throw new Rejection(STATUS.invalidArguments, message);
    }
    context.requests.guard(pending.open, aim.graphs, {
      // A commit must not wait behind requests that wait for its locks.
      isChange: !!aim.changes || !!aim.delegates || request.endsTransaction,
      // A session has a thread of its own.
      takesThread: session === undefined,
      script: request.script,
    });
    pending.enforceDeadline();
    const onLink = (link: Link): void => {
      if (session === undefined || !memory) return;
      // A schema change that could not be sent is placed again.
      this.sessions.end(session);
      this.sessions.begin(session, link, memory);
    };
    if (!aim.delegates) return this.#route(pending, aim, onLink);
    pending.swapScript(aim.delegates.trial);
    const tried = await this.#route(pending, { ...aim, changes: undefined }, onLink);
    if (tried.status.code >= 400) return tried;
    await delegate(context, pending, aim.delegates);
    pending.swapScript(aim.delegates.then);
    return this.serve(pending);
  }

  async #route(pending: PendingRequest, aim: Aim, onLink: (link: Link) => void): Promise<Answer> {
    const { context, socket } = this.#parts;
    const { session } = pending.request;
    let need: Need = {
      graphs: aim.graphs,
      provisioner: aim.changes !== undefined,
      port: 'gremlin',
      replica: pending.client.replica,
    };
    if (aim.unlisted.length) need = await context.admission.complete(need, aim.unlisted);

    const own = session === undefined ? undefined : this.sessions.linkOf(session);
    if (aim.changes) {
      if (own) await this.#whenFresh(pending, own, need);
      const changed = await changeSchema(this.#parts, this.#sender, pending, aim.changes, {
        own,
        onLink,
      });
      if (changed?.answer instanceof Rejection) throw changed.answer;
      if (changed) return answerOf(changed.answer, changed.replica);
    }
    if (own) return this.#continue(pending, own, need);
    if (!socket.forgetsUser) return this.#place(pending, need, aim, onLink);
    // The time to hold it starts now, or a queue of held requests would wait for each in turn.
    context.holds.leftMs(pending);
    return this.#loneLinks.use(() => this.#place(pending, need, aim, onLink));
  }

  /** A request outside a session, or the first of one. */
  async #place(
    pending: PendingRequest,
    need: Need,
    { unlisted }: Aim,
    onLink: (link: Link) => void,
  ): Promise<Answer> {
    const { admission, holds } = this.#parts.context;
    const { session } = pending.request;
    const lacking = new Set<string>();
    let refusal: Answer | undefined;
    for (;;) {
      const tried = await this.#sender.withLink(pending, need, lacking, async (link) => {
        return {
          upstream: link.upstream,
          landing: await this.#sender.place(pending, link, onLink),
        };
      });
      if (!tried) break;
      const { upstream, landing } = tried;
      if (landing.ending !== 'unsent' && !isUnbound(landing)) {
        if (landing.ending === 'answered' && landing.status.code < 400)
          admission.noteServed(unlisted);
        return answerOf(landing, upstream.replica);
      }
      if (session !== undefined) this.#end(session);
      if (landing.ending !== 'answered') {
        if (holds.leftMs(pending) === 0) break;
        continue;
      }
      refusal = landing;
      if (need.graphs.length + unlisted.length === 0) break;
      if (lacking.size === 0) await admission.beforeTryingOthers(unlisted);
      lacking.add(upstream.address);
    }
    if (!refusal) throw admission.notServed(need);
    admission.refuseIfListed(need, refusal.status.message);
    return refusal;
  }

  /** A session stays where it began, on a draining replica too. It waits while that replica is stale. */
  async #whenFresh(pending: PendingRequest, link: Link, need: Need): Promise<void> {
    const { mirror, router } = this.#parts.context;
    const { replica } = link.upstream;
    // A commit reads no schema, and a change of schema may be waiting for it.
    const ready = (): boolean =>
      link.closed !== undefined ||
      pending.request.endsTransaction ||
      (router.isAssured && keepsSession(mirror.state, replica, need.graphs));
    while (!ready()) await this.#sender.holdUntil(pending, need, ready, ({ id }) => id === replica);
  }

  async #continue(pending: PendingRequest, link: Link, need: Need): Promise<Answer> {
    const { admission, requests } = this.#parts.context;
    const { seats } = requests;
    await this.#whenFresh(pending, link, need);
    while (!seats.has(pending.open, link.upstream.replica)) {
      await seats.wait(pending.open);
      await this.#whenFresh(pending, link, need);
    }
    if (pending.gone) throw admission.notServed(need);
    const landing = link.closed === undefined ? await this.#sender.send(pending, link) : undefined;
    if (!landing || landing.ending === 'unsent') throw sessionLost(link);
    return answerOf(landing, link.upstream.replica);
  }

  #end(session: string): void {
    const link = this.sessions.linkOf(session);
    this.sessions.end(session);
    if (link) this.#parts.links.release(link);
  }

  /** Closing succeeds whatever became of the session, or a driver could not let go of a lost one. */
  async #close(pending: PendingRequest, session: string): Promise<Answer> {
    const link = this.sessions.linkOf(session);
    const open = link && link.closed === undefined;
    const last = open ? link.lastCalls.get(session) : undefined;
    if (last) await link?.send(last);
    const landing = open ? await this.#sender.send(pending, link) : undefined;
    this.#end(session);
    if (landing?.ending === 'answered') return landing;
    const status = { id: pending.request.id, code: STATUS.noContent, message: '' };
    return { ending: 'answered', status, frame: undefined };
  }
}
