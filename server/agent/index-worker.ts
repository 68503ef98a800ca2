import { isProblem } from '../contract/api/problem.ts';
import { asMessage } from '../contract/names.ts';
import { progress as progressForm, runnerOf } from '../contract/operation.ts';
import type { Operation, Progress, WorkStep } from '../contract/operation.ts';
import type { AgentStep } from '../contract/routes/agents.ts';
import { backoffMs } from '../runtime/backoff.ts';
import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import { Slots } from '../runtime/slots.ts';
import type { Parts } from './parts.ts';

const REPORT_MS = 2000;
/** Between pieces that only look how far the engine is. */
const POLL_MS = 500;
const RETRY = { firstMs: 250, maxMs: 5000 };
/** The rate is that of the last so many reports. */
const RATE_REPORTS = 10;

/** Works through the steps of the index operations that are given to this replica. */
export class IndexWorker {
  readonly #parts: Parts;
  readonly #attempts = new Map<string, Promise<void>>();
  /** Builds take turns, so that together they use one of the server's threads. */
  readonly #filling = new Slots(1);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { mirror } = this.#parts;
    for (; !signal.aborted; await mirror.changed.wait(1000, signal)) {
      for (const operation of mirror.state.openOperations.values()) {
        const key = `${operation.id} ${operation.attempt}`;
        if (this.#attempts.has(key) || !this.#current(operation)?.index) continue;
        this.#attempts.set(
          key,
          this.#attempt(operation, signal).finally(() => this.#attempts.delete(key)),
        );
      }
    }
    await Promise.all(this.#attempts.values());
  }

  /** The operation as it now is, while this attempt is ours. */
  #current({ id, attempt }: Operation): Operation | undefined {
    const { mirror, session } = this.#parts;
    const now = mirror.state.openOperations.get(id);
    const runner = now?.attempt === attempt ? runnerOf(now) : undefined;
    return runner && runner.incarnation === session.membership?.incarnation ? now : undefined;
  }

  async #attempt(operation: Operation, signal: AbortSignal): Promise<void> {
    for (let failures = 1; this.#current(operation) && !signal.aborted; failures++) {
      try {
        const last = await this.#step(operation);
        if (last) await this.#report(operation, last);
      } catch (error) {
        // This report only informs the operator, so it does not matter if it is lost.
        if (!isProblem(error))
          await this.#report(operation, {
            step: 'delayed',
            error: asMessage(messageOf(error)),
          }).catch(() => undefined);
      }
      // After a step's end, this gives the watch time to show it.
      await this.#parts.mirror.changed.until(
        () => (this.#current(operation) ? undefined : true),
        backoffMs(RETRY, failures),
        signal,
      );
    }
  }

  /** Gives the report that ends the step, unless the attempt ends first. */
  async #step(operation: Operation): Promise<AgentStep | undefined> {
    const { admin, mirror, session } = this.#parts;
    const signal = session.leased;
    await this.#report(operation, { step: 'start' });
    let progress: Progress | undefined;
    const reports: { at: number; done: number }[] = [];

    for (
      let now = this.#current(operation);
      now?.index && !signal.aborted;
      now = this.#current(operation)
    ) {
      const graph = mirror.state.graphs.get(now.graph);
      const work = admin.indexes?.work[now.index.step as WorkStep];
      if (!graph || !work)
        return { step: 'refused', error: 'This agent cannot build indexes.', proof: null };
      const index = { ...now.index, ...progress };
      const piece = await (index.step === 'filling'
        ? this.#filling.use(() => work(graph, index, signal))
        : work(graph, index, signal));
      if (piece.state === 'refused')
        return { step: 'refused', error: asMessage(piece.why), proof: null };
      if (piece.state === 'done') {
        const { done } = piece;
        if (done !== undefined)
          await this.#report(operation, {
            step: 'progress',
            progress: { ...progressForm.parse(index), done, total: done },
            heldUp: null,
          });
        return { step: 'done', proof: null };
      }

      progress = progressForm.parse({ ...index, ...piece });
      const at = performance.now();
      if (at - (reports.at(-1)?.at ?? -Infinity) >= REPORT_MS || index.stopped) {
        const [first] = reports;
        const filled = first && index.step !== 'registering' ? progress.done - first.done : 0;
        progress.rate = first && filled > 0 ? Math.round((1000 * filled) / (at - first.at)) : null;
        if (reports.push({ at, done: progress.done }) > RATE_REPORTS) reports.shift();
        await this.#report(operation, {
          step: 'progress',
          progress,
          heldUp: piece.heldUp ? asMessage(piece.heldUp) : null,
        });
      }
      if (index.step !== 'filling' || progress.cursor === index.cursor)
        await pause(POLL_MS, signal);
    }
    return undefined;
  }

  #report(operation: Operation, report: AgentStep): Promise<unknown> {
    const { api, session } = this.#parts;
    const { graph, id: work, attempt } = operation;
    const incarnation = runnerOf(operation)?.incarnation ?? '';
    return api.reportWork({
      params: session.params,
      body: { incarnation, graph, work, attempt, report },
      signal: session.leased,
    });
  }
}
