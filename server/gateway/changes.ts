import { graphPath } from '../contract/names.ts';
import { isProblem, ProblemError } from '../contract/problem.ts';
import type { ChangeRoute, Need, Reply } from '../engines/protocol.ts';
import { bounds } from './bounds.ts';
import { questionOf, Refusal } from './caller.ts';
import type { Caller } from './caller.ts';
import type { Context } from './context.ts';
import { isLeaving } from './discovery.ts';
import type { Result } from './exchange.ts';
import { outcomeUnknown, translated } from './forwarder.ts';
import type { Forwarder } from './forwarder.ts';
import type { Tasks } from './tasks.ts';
import { giveBack, notRun, requireCoordinator, waitForTurn } from './turn-queue.ts';
import type { Turn } from './turn.ts';

/** Native creates, drops and schema writes: the caller's own call, made within the coordinator's turn. */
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
    const change = this.#run(caller, route);
    this.#open.add(change);
    try {
      return translated(route, await change);
    } finally {
      this.#open.delete(change);
    }
  }

  /** Returns when every turn has been ended. */
  async stopped(): Promise<void> {
    await Promise.allSettled(this.#open);
  }

  async #run(caller: Caller, route: ChangeRoute): Promise<Reply> {
    await requireCoordinator(this.#context, caller);
    await this.#check(caller, route);
    for (;;) {
      const turn = await this.#take(caller, route);
      if (turn === 'observed') {
        const errand = { need: route, call: caller.call(route), repeatable: false };
        return this.#forwarder.fetch(caller, route, errand);
      }
      const result = await this.#send(caller, route, turn);
      if (result.ending === 'replied') return this.#conclude(caller, route, turn, result.reply);
      const reason = 'reason' in result ? result.reason : 'no answer';
      if (result.ending === 'broken' || result.ending === 'silent') {
        await turn.end('unknown', reason);
        throw outcomeUnknown(turn.replica, result);
      }
      await giveBack(this.#context, caller, turn, reason);
    }
  }

  /** A caller whom the engine rejects must reserve nothing and take nothing off routing. */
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
    await this.#forwarder.holdUntil(caller, route, { ...need, graphs: [graph] }, published);
  }

  async #take(caller: Caller, route: ChangeRoute): Promise<Turn | 'observed'> {
    const { protocol } = this.#context;
    const { graph, config } = route;
    const kind = route.kind === 'create' ? 'prepare' : route.kind;
    try {
      return await waitForTurn(this.#context, caller, { graph, kind, config });
    } catch (error) {
      if (!isProblem(error)) throw error;
      const { code, graph: other } = error.problem;
      if (code === 'not-found' && kind !== 'prepare')
        throw new Refusal(protocol.missing(route, graph));
      if (code === 'conflict' && kind === 'prepare' && !(other && isLeaving(other))) {
        throw new Refusal(protocol.taken(graph));
      }
      throw error;
    }
  }

  async #send(caller: Caller, route: ChangeRoute, turn: Turn): Promise<Result> {
    const { mirror, router } = this.#context;
    if (caller.gone) return { ending: 'unsent', reason: 'the caller has gone' };
    const replica = mirror.state.replicas.get(turn.replica);
    const upstream = replica && router.upstreamOf(replica, route.port);
    if (!upstream) return { ending: 'unsent', reason: 'its address is not known' };
    const deadlines = { headersTimeout: bounds.changeMs, bodyTimeout: bounds.checkMs };
    return upstream.send({ ...caller.call(route), ...deadlines });
  }

  async #conclude(caller: Caller, route: ChangeRoute, turn: Turn, reply: Reply): Promise<Reply> {
    const { protocol } = this.#context;
    const outcome = protocol.outcome(route, reply);
    if (outcome !== 'applied') {
      // The engine's own refusal says more than whatever became of the cleaning up.
      await turn.end(outcome, protocol.complaint(reply));
      return reply;
    }
    const task = protocol.taskOf(route, reply);
    const question = task === undefined ? undefined : questionOf(caller, task);
    if (question && !(await this.#tasks.endsSoon(question)))
      this.#tasks.follow(route.graph, question);
    const trouble = await turn.end('applied');
    if (trouble) throw trouble;
    return reply;
  }
}
