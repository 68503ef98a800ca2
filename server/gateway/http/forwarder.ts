import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Need, PlainRoute, Reply, Route } from '../../engines/protocol.ts';
import { statusOf } from '../upstream/connections.ts';
import { Refusal } from './caller.ts';
import type { Caller } from './caller.ts';
import type { Context } from '../context.ts';
import type { Call } from '../upstream/connections.ts';
import type { Failure, Relay } from '../upstream/exchange.ts';

/** A read that brings replicas down must not go round them all. */
const MOST_READ_TRIES = 3;

export function outcomeUnknown(replica: string, { ending, reason }: Failure): ProblemError {
  return new ProblemError(
    ending === 'silent' ? 'timeout' : 'replica-failed',
    `The replica ${replica} did not answer (${reason}). The request may or may not have run.`,
  );
}

/** An answer, as the caller expects it. */
export function translated(route: Route, reply: Reply): Reply {
  if (!route.translation) return reply;
  const { translation } = route;
  const usual = { ...reply, headers: { ...reply.headers, ...translation.responseHeaders } };
  const answer =
    reply.status < 400 ? (translation.unwrap?.(usual) ?? usual) : translation.translate(reply);
  answer.headers[REPLICA_HEADER] = reply.headers[REPLICA_HEADER];
  return answer;
}

interface Delivery {
  need: Need;
  call: Call;
  repeatable: boolean;
  relay?: Relay;
}

/** Gets calls to a replica that can take them. It holds them until there is one, and repeats what is safe. */
export class Forwarder {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Sends the caller's request, and streams the answer back. */
  async relay(caller: Caller, route: PlainRoute): Promise<void> {
    const repeatable = route.read && !caller.streams;
    const { admission, sendTimeoutMs } = this.#context;
    const { response } = caller;
    const reply = await this.#deliver(caller, route, {
      need: route.unlisted?.length ? await admission.complete(route, route.unlisted) : route,
      call: caller.call(route),
      repeatable,
      relay: {
        response,
        translation: route.translation,
        distrust: route.distrust,
        repeatable,
        sendTimeoutMs,
        open: caller.open,
      },
    });
    if (reply) caller.answer(translated(route, reply));
  }

  /** Makes a call on the way to serving `route`, and reads its answer whole. */
  async fetch(caller: Caller, route: Route, delivery: Omit<Delivery, 'relay'>): Promise<Reply> {
    const reply = await this.#deliver(caller, route, delivery);
    if (!reply) throw new Error('A call without a relay ended without a reply.');
    return reply;
  }

  /** Holds a request until `ready`, or refuses it when a graph of `need` does not exist or time is up. */
  async holdUntil(caller: Caller, route: Route, need: Need, ready: () => boolean): Promise<void> {
    const { admission, protocol } = this.#context;
    const missing = await admission.holdUntil(caller, need, ready);
    if (missing) throw new Refusal(protocol.missing(route, missing));
  }

  /** What the caller hears when no replica that could be tried has its graph. */
  #lacking(need: Need, reply: Reply): Reply {
    const { admission, protocol } = this.#context;
    admission.refuseIfListed(need, protocol.complaint(reply));
    return reply;
  }

  /** Undefined when the answer has been relayed. */
  async #deliver(caller: Caller, route: Route, delivery: Delivery): Promise<Reply | undefined> {
    const { router, holds, admission, protocol, requests } = this.#context;
    const { seats } = requests;
    const { open } = caller;
    const { need, call, repeatable, relay } = delivery;
    const { unlisted = [] } = route;
    let unbound: { addresses: Set<string>; reply: Reply } | undefined;
    for (let tries = 0; ;) {
      if (open.stoppedBy !== null) throw admission.notServed(need);
      const upstream = router.pick(need, unbound?.addresses, (_, id) => seats.surcharge(open, id));
      if (!upstream) {
        if (unbound) return this.#lacking(need, unbound.reply);
        await this.holdUntil(caller, route, need, () => router.pick(need) !== undefined);
        continue;
      }
      if (!seats.has(open, upstream.replica)) {
        await seats.wait(open);
        continue;
      }
      const result = await seats.use(
        open,
        upstream.replica,
        () => upstream.send(call, relay),
        statusOf,
      );
      if (result.ending === 'relayed') return void admission.noteServed(unlisted);
      if (result.ending === 'replied') {
        const { reply } = result;
        // A server that has restarted lacks graphs for which the table still calls it ready.
        const lacksGraph =
          (need.graphs.length + unlisted.length > 0 && relay?.translation?.unbound(reply)) ||
          need.graphs.some((graph) => protocol.lacks(reply, graph));
        if (!lacksGraph) return reply;
        if (caller.streams) return this.#lacking(need, reply);
        if (!unbound) await admission.beforeTryingOthers(unlisted);
        unbound = { addresses: (unbound?.addresses ?? new Set()).add(upstream.address), reply };
      } else if (result.ending === 'unsent') {
        if (holds.leftMs(caller) === 0) throw admission.notServed(need);
      } else {
        const answerable = !caller.gone && !caller.response.headersSent;
        const again = repeatable && answerable && result.ending === 'broken';
        if (!again || ++tries === MOST_READ_TRIES) throw outcomeUnknown(upstream.replica, result);
      }
    }
  }
}
