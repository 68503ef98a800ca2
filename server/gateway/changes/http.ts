import { graphPath } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { ChangeRoute, Need, PlainRoute, Reply, SpaceDrop } from '../../engines/protocol.ts';
import { bounds } from '../bounds.ts';
import { questionOf, Refusal } from '../http/caller.ts';
import type { Caller } from '../http/caller.ts';
import type { Context } from '../context.ts';
import { isLeaving } from '../routing/discovery.ts';
import { outcomeUnknown, translated } from '../http/forwarder.ts';
import type { Forwarder } from '../http/forwarder.ts';
import type { Upstream } from '../upstream/upstream.ts';
import type { Failure } from '../upstream/exchange.ts';
import { notRun, runChange } from './loop.ts';
import type { Sent } from './loop.ts';
import { dropSpace } from './space.ts';
import type { Tasks } from './tasks.ts';

/** Native creates, drops and schema writes: the caller's own call, made as an operation. */
export class Changes {
  readonly #context: Context;
  readonly #forwarder: Forwarder;
  readonly #tasks: Tasks;
  readonly #open = new Set<Promise<unknown>>();

  constructor(context: Context, forwarder: Forwarder, tasks: Tasks) {
    this.#context = context;
    this.#forwarder = forwarder;
    this.#tasks = tasks;
  }

  async run(caller: Caller, route: ChangeRoute): Promise<Reply> {
    return translated(route, await this.#whileOpen(this.#run(caller, route)));
  }

  dropSpace(caller: Caller, route: PlainRoute, drop: SpaceDrop): Promise<Reply> {
    return this.#whileOpen(dropSpace(this.#context, this.#forwarder, caller, route, drop));
  }

  #whileOpen(change: Promise<Reply>): Promise<Reply> {
    this.#open.add(change);
    return change.finally(() => this.#open.delete(change));
  }

  /** Returns when every operation has been ended. */
  async stopped(): Promise<void> {
    await Promise.allSettled(this.#open);
  }

  async #run(caller: Caller, route: ChangeRoute): Promise<Reply> {
    const ran = await runChange(this.#context, caller, route, {
      port: route.port,
      check: () => this.#check(caller, route),
      send: (upstream) => this.#send(caller, route, upstream),
    }).catch((error: unknown) => {
      throw this.#inEngineWords(route, error);
    });
    if (!ran)
      return this.#forwarder.fetch(caller, route, {
        need: route,
        call: caller.call(route),
        repeatable: false,
      });
    if ('ending' in ran.answer) throw outcomeUnknown(ran.replica, ran.answer);
    return ran.answer;
  }

  async #check(caller: Caller, route: ChangeRoute): Promise<void> {
    const { protocol, mirror } = this.#context;
    const { graph, kind } = route;
    const published = (): boolean => mirror.state.graphNamed(graph)?.phase === 'published';
    const wasPublished = published();
    const need: Need = { graphs: route.graphs, provisioner: true, port: 'rest' };
    const call = questionOf(caller, protocol.check(graph, kind === 'schema' ? 'use' : 'manage'));
    const reply = await this.#forwarder
      .fetch(caller, route, { need, call, repeatable: true })
      .catch((error: unknown) => {
        const unanswered = isProblem(error, 'timeout', 'replica-failed');
        throw unanswered
          ? notRun(`No replica answered a question about ${graphPath(graph)}.`)
          : error;
      });
    const verdict = protocol.readCheck(reply);
    if (verdict === 'rejected') throw new Refusal(reply);
    if (kind === 'create') {
      if (verdict === 'exists') throw new Refusal(protocol.taken(graph));
      if (!wasPublished || !published() || mirror.state.cluster?.settings.observe) return;
      throw new ProblemError(
        'conflict',
        `The graph ${graphPath(graph)} has vanished from the engine, but its name is still reserved. Free it with \`graphwarden graph drop\`.`,
      );
    }
    if (verdict === 'absent') throw new Refusal(protocol.missing(route, graph));
    // The coordinator must know the graph, but one that no replica can serve may still be dropped.
    // Nor is a drop told that its graph is gone while an earlier one may yet be refused.
    const known = (): boolean =>
      published() || (kind === 'drop' && mirror.state.graphNamed(graph)?.phase === 'deleting');
    await this.#forwarder.holdUntil(caller, route, { ...need, graphs: [graph] }, known);
  }

  #inEngineWords(route: ChangeRoute, error: unknown): unknown {
    const { protocol } = this.#context;
    const { graph, kind } = route;
    if (kind !== 'create')
      return isProblem(error, 'not-found') ? new Refusal(protocol.missing(route, graph)) : error;
    const other = isProblem(error, 'conflict') ? error.problem.graph : undefined;
    return other && !isLeaving(other) ? new Refusal(protocol.taken(graph)) : error;
  }

  async #send(
    caller: Caller,
    route: ChangeRoute,
    upstream: Upstream,
  ): Promise<Sent<Reply | Failure>> {
    const { protocol } = this.#context;
    // A script may wait for an index.
    const deadlines = {
      headersTimeout: route.query ? bounds.answerMs : bounds.changeMs,
      bodyTimeout: bounds.checkMs,
    };
    const result = await upstream.send({ ...caller.call(route), ...deadlines });
    if (result.ending === 'relayed') throw new Error('A call without a relay was relayed.');
    if (result.ending === 'unsent') return { unsent: result.reason };
    if (result.ending !== 'replied')
      return { outcome: 'unknown', error: result.reason, answer: result };
    const answer = result.reply;
    const outcome = protocol.outcome(route, answer);
    if (outcome !== 'applied') return { outcome, error: protocol.complaint(answer), answer };
    const task = protocol.taskOf(route, answer);
    const question = task === undefined ? undefined : questionOf(caller, task);
    if (question && !(await this.#tasks.endsSoon(question)))
      this.#tasks.follow(route.graph, question);
    return { outcome, answer };
  }
}
