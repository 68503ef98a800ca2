import { MOST_GRAPHS } from '../../engines/protocol.ts';
import type { Aim, Need } from '../../engines/protocol.ts';
import { STATUS } from '../../gremlin/frame.ts';
import { Slots } from '../../runtime/slots.ts';
import { bounds } from '../bounds.ts';
import { outcomeUnknown } from '../http/forwarder.ts';
import { keepsSession } from '../routing/choose.ts';
import { Courier, isUnbound } from './courier.ts';
import type { CourierParts } from './courier.ts';
import { Rejection } from './errand.ts';
import type { Errand } from './errand.ts';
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
  readonly #parts: CourierParts;
  readonly #courier: Courier;
  readonly #loneLinks = new Slots(bounds.loneLinksPerSocket);

  constructor(parts: CourierParts) {
    this.#parts = parts;
    this.#courier = new Courier(parts);
  }

  /** Gives the last answer, or throws the reason for none. Two requests of a session must not overlap. */
  async serve(errand: Errand): Promise<Answer> {
    const { context, socket, usher } = this.#parts;
    const { request } = errand;
    const { session } = request;
    if (session !== undefined && request.op === 'close') return this.#close(errand, session);

    const aim = socket.aim(request, (graph) => !!context.mirror.state.graphNamed(graph));
    if (aim.graphs.length + aim.unlisted.length > MOST_GRAPHS) {
      const message = `A request may name at most ${MOST_GRAPHS} graphs.`;
      throw new Rejection(STATUS.invalidArguments, message);
    }
    const provisioner = aim.changes !== undefined;
    let need: Need = { graphs: aim.graphs, provisioner, port: 'gremlin', drawsIds: aim.drawsIds };
    if (aim.unlisted.length) need = await usher.complete(need, aim.unlisted);

    const link = session === undefined ? undefined : this.sessions.linkOf(session);
    if (link) return this.#continue(errand, link, need);
    if (aim.changes && session === undefined) {
      const changed = await changeSchema(this.#parts, this.#courier, errand, aim.changes);
      if (changed?.answer instanceof Rejection) throw changed.answer;
      if (changed) return answerOf(changed.answer, changed.replica);
    }
    if (!socket.forgetsUser) return this.#place(errand, need, aim);
    // The time to hold it starts now, or a queue of held requests would wait for each in turn.
    context.holds.leftMs(errand);
    return this.#loneLinks.use(() => this.#place(errand, need, aim));
  }

  /** A request outside a session, or the first of one. */
  async #place(errand: Errand, need: Need, { unlisted }: Aim): Promise<Answer> {
    const { context, usher } = this.#parts;
    const { session } = errand.request;
    const onLink = (link: Link): void => {
      if (session !== undefined) this.sessions.begin(session, link);
    };
    const lacking = new Set<string>();
    let refusal: Answer | undefined;
    for (;;) {
      const tried = await this.#courier.withLink(errand, need, lacking, async (link) => {
        return {
          upstream: link.upstream,
          landing: await this.#courier.place(errand, link, { onLink }),
        };
      });
      if (!tried) break;
      const { upstream, landing } = tried;
      if (landing.ending !== 'unsent' && !isUnbound(landing)) {
        if (landing.ending === 'answered' && landing.status.code < 400) usher.noteServed(unlisted);
        return answerOf(landing, upstream.replica);
      }
      if (session !== undefined) this.#end(session);
      if (landing.ending !== 'answered') {
        if (context.holds.leftMs(errand) === 0) break;
        continue;
      }
      refusal = landing;
      if (need.graphs.length + unlisted.length === 0) break;
      if (lacking.size === 0) await usher.beforeTryingOthers(unlisted);
      lacking.add(upstream.address);
    }
    if (!refusal) throw usher.notServed(need);
    usher.refuseIfListed(need, refusal.status.message);
    return refusal;
  }

  /** A session stays where it began, on a draining replica too. It waits while that replica is stale. */
  async #continue(errand: Errand, link: Link, need: Need): Promise<Answer> {
    const { mirror, router } = this.#parts.context;
    const { replica } = link.upstream;
    // A commit reads no schema, and a change of schema may be waiting for it.
    const ready = (): boolean =>
      link.closed !== undefined ||
      errand.request.endsTransaction ||
      (router.isAssured && keepsSession(mirror.state, replica, need.graphs));
    while (!ready()) await this.#courier.holdUntil(errand, need, ready, ({ id }) => id === replica);
    const landing = link.closed === undefined ? await this.#courier.send(errand, link) : undefined;
    if (!landing || landing.ending === 'unsent') throw sessionLost(link);
    return answerOf(landing, replica);
  }

  #end(session: string): void {
    const link = this.sessions.linkOf(session);
    this.sessions.end(session);
    if (link) this.#parts.links.release(link);
  }

  /** Closing succeeds whatever became of the session, or a driver could not let go of a lost one. */
  async #close(errand: Errand, session: string): Promise<Answer> {
    const link = this.sessions.linkOf(session);
    const open = link && link.closed === undefined;
    const landing = open ? await this.#courier.send(errand, link) : undefined;
    this.#end(session);
    if (landing?.ending === 'answered') return landing;
    const status = { id: errand.request.id, code: STATUS.noContent, message: '' };
    return { ending: 'answered', status, frame: undefined };
  }
}
