import { timing } from '../contract/limits.ts';
import { asMessage } from '../contract/names.ts';
import { awaitsCall } from '../contract/operation.ts';
import type { Operation } from '../contract/operation.ts';
import { isProblem } from '../contract/api/problem.ts';
import type { AgentStep, Proof } from '../contract/routes/agents.ts';
import { HIDDEN, isSecret, specSchema } from '../contract/schema/spec.ts';
import type { GraphConfig } from '../contract/schema/spec.ts';
import { EngineError, isRefusal } from '../engines/engine.ts';
import { messageOf } from '../runtime/errors.ts';
import { withDeadline } from '../runtime/pause.ts';
import { Attempts } from './attempts.ts';
import { bindAndProve, refreshSchema, unlessRefused } from './pass.ts';
import type { Pass } from './pass.ts';

/** Reports a step under the operation's fence. It fails with `fenced` when another attempt has replaced this one. */
export type TakeStep = (
  pass: Pass,
  operation: Operation,
  step: AgentStep,
) => Promise<{ config: GraphConfig }>;

const NOT_MADE = 'The create that was sent through the gateway did not reach the engine.';
const NOT_DROPPED = 'The engine still has the graph.';

/** Runs the operations on one graph that the coordinator has given to this replica. */
export class OperationRunner {
  readonly #attempts = new Attempts();
  readonly #takeStep: TakeStep;
  #finished = false;
  #secrets: string[] = [];
  /** Until then a delete of ours that got no answer may still be running. */
  #quietAt = 0;

  constructor(takeStep: TakeStep) {
    this.#takeStep = takeStep;
  }

  /** Gives the wait before the next try, if one is needed. */
  async reconcile(pass: Pass, operation: Operation): Promise<number | undefined> {
    const attempts = this.#attempts;
    if (
      attempts.aimAt(operation.id, operation.attempt, awaitsCall(operation), pass.graph.retriedAt)
    )
      this.#finished = false;
    // This attempt is over, and the watch has yet to show that.
    if (this.#finished) return undefined;
    const waitMs = Math.max(attempts.waitMs, this.#quietAt - performance.now());
    if (waitMs > 0) return waitMs;

    try {
      const last = await (awaitsCall(operation)
        ? this.#refreshForCall(pass, operation)
        : this.#do(pass, operation));
      if (last) await this.#takeStep(pass, operation, last);
      this.#finished = true;
      return undefined;
    } catch (error) {
      this.#finished = isProblem(error, 'fenced');
      if (!isProblem(error) || isProblem(error, 'bad-input')) {
        // This report only informs the operator, so it does not matter if it is lost.
        await this.#takeStep(pass, operation, { step: 'delayed', error: this.#words(error) }).catch(
          () => undefined,
        );
      }
      return attempts.fail();
    }
  }

  #do(pass: Pass, operation: Operation): Promise<AgentStep> {
    if (operation.kind === 'create') return this.#prepare(pass, operation);
    return operation.kind === 'schema'
      ? this.#changeSchema(pass, operation)
      : this.#delete(pass, operation);
  }

  /** A gateway's schema write waits until this replica is fresh: a stale one would write an old label back. */
  async #refreshForCall(pass: Pass, { status }: Operation): Promise<AgentStep | undefined> {
    if (status.state !== 'refreshing') return undefined;
    await refreshSchema(pass);
    return { step: 'start' };
  }

  async #prepare(pass: Pass, operation: Operation): Promise<AgentStep> {
    const { graph, admin, signal } = pass;
    let proof: Proof | null;
    try {
      if (operation.call) {
        // Only a call that went wrong leaves it open whether the graph is there.
        const sound = operation.call.result === 'applied' && operation.error === null;
        if (!sound && !(await admin.exists(graph, signal)))
          return { step: 'refused', error: NOT_MADE, proof: null };
        const fence = (): Promise<unknown> => this.#takeStep(pass, operation, { step: 'start' });
        proof = await admin.acceptCreated(graph, fence, signal);
      } else {
        if (!operation.begun && (await admin.exists(graph, signal))) return { step: 'taken' };
        const { config } = await this.#takeStep(pass, operation, { step: 'start' });
        this.#secrets = Object.entries(config).flatMap(([name, value]) =>
          isSecret(name, value) ? [String(value)] : [],
        );
        proof = await admin.create(graph, config, signal);
        if (graph.spec.schema ?? graph.spec.template) {
          await admin.applySchema(graph, specSchema(graph.spec).schema, signal);
          proof = null;
        }
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { step: 'refused', error: this.#words(error), proof: null };
    }
    // That this one replica cannot bind the graph is no reason to roll it back.
    return { step: 'done', proof: proof ?? (await unlessRefused(bindAndProve(pass, true))) };
  }

  async #changeSchema(pass: Pass, operation: Operation): Promise<AgentStep> {
    const { graph, admin, signal } = pass;
    const { schema, index, remove } = operation.change ?? {};
    let refusal: string | undefined;
    try {
      // A later attempt may be on a server that did not take the gateway's call.
      if (!pass.capabilities.coherentSchema && (operation.change || operation.attempt > 1))
        await refreshSchema(pass);
      if (operation.change) await this.#takeStep(pass, operation, { step: 'start' });
      if (schema) await admin.applySchema(graph, schema, signal);
      if (index) await admin.indexes?.switch(graph, index, signal);
      if (remove) await admin.removeElements?.(graph, remove, signal);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusal = this.#words(error);
    }
    const proof = await unlessRefused(admin.prove(graph, signal));
    if (refusal === undefined && proof) return { step: 'done', proof };
    return { step: 'refused', error: refusal ?? 'The replica no longer serves the graph.', proof };
  }

  async #delete(pass: Pass, operation: Operation): Promise<AgentStep> {
    const { graph, admin, signal } = pass;
    await this.#takeStep(pass, operation, { step: 'start' });
    if (operation.call) {
      return (await admin.exists(graph, signal))
        ? { step: 'refused', error: NOT_DROPPED, proof: null }
        : { step: 'done', proof: null };
    }
    try {
      await withDeadline(timing.deleteMs, signal, (deadline) => admin.drop(graph, deadline));
    } catch (error) {
      if (isRefusal(error) && graph.publishedAt)
        return { step: 'refused', error: this.#words(error), proof: null };
      const accounted = error instanceof EngineError && error.failure !== 'outcomeUnknown';
      if (!accounted && !pass.capabilities.fencedDeletes)
        this.#quietAt = performance.now() + timing.deleteMs;
      throw error;
    }
    return { step: 'done', proof: null };
  }

  /** An engine may quote the config that it refuses. */
  #words(error: unknown): string {
    return asMessage(
      this.#secrets.reduce(
        (words, secret) => (secret ? words.replaceAll(secret, HIDDEN) : words),
        messageOf(error),
      ),
    );
  }
}
