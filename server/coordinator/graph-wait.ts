import { parseDuration } from '../contract/duration.ts';
import type { Graph } from '../contract/graph.ts';
import { graphPath } from '../contract/names.ts';
import { resultOf, runnerOf } from '../contract/operation.ts';
import type { Operation } from '../contract/operation.ts';
import { ProblemError } from '../contract/api/problem.ts';
import type { GraphView } from '../contract/state/views.ts';
import type { WaitLevel } from '../contract/state/wait.ts';
import { factsOf } from './context.ts';
import type { Call } from './context.ts';
import { withdraw } from './operations/advance.ts';
import type { Facts } from './operations/liveness.ts';
import { holdUpOf, holdUpOfGraph, judge, judgeGraph } from './operations/wait.ts';
import type { Verdict } from './operations/wait.ts';
import { viewOfGraph } from './views.ts';

const MISSED = {
  create: 'is not ready',
  rollback: 'is not gone',
  schema: 'has a schema change that has not ended',
  index: 'has its new schema, and an index that is still being built',
  drop: 'is not gone',
};

/** One request's wait, on the graph that it began with. */
export class GraphWait {
  readonly #call: Call;
  readonly #timeout: string;
  readonly #deadline: number;
  #graph: Graph;

  constructor(call: Call, graph: Graph, timeout: string) {
    this.#call = call;
    this.#graph = graph;
    this.#timeout = timeout;
    this.#deadline = performance.now() + parseDuration(timeout);
  }

  /** The graph as it is now, or as it was last seen. */
  view(): GraphView {
    const { state } = this.#facts();
    this.#graph = state.graphs.get(this.#graph.uid) ?? { ...this.#graph, phase: 'releasing' };
    return viewOfGraph(state, this.#graph, this.#call.ledger.position.revision);
  }

  /** For a graph whose create has ended. */
  untilServed(level: WaitLevel): Promise<void> {
    return this.#until(
      (facts) => judgeGraph(facts, this.#graph, level),
      (facts) => `is not ready: ${holdUpOfGraph(facts, this.#graph)}`,
    );
  }

  untilEnded({ id }: Operation, level?: WaitLevel): Promise<void> {
    return this.#untilOperation(id, (facts, operation, pressed) =>
      judge(facts, operation, { level, pressed }),
    );
  }

  /** As `untilEnded`, whatever the outcome. */
  untilOver({ id }: Operation): Promise<void> {
    return this.#untilOperation(id, (_, { status }) => (status.state === 'ended' ? 'met' : 'open'));
  }

  /** Gives the replica to which a gateway may now send its caller's call. */
  async untilGranted({ id }: Operation): Promise<string> {
    let replica = '';
    await this.#untilOperation(id, (facts, operation) => {
      replica = runnerOf(operation)?.replica ?? '';
      if (operation.status.state === 'running') return 'met';
      const verdict = judge(facts, operation);
      if (operation.call?.result === null) return verdict;
      return { code: 'unavailable', detail: 'The operation was lost before it began. Try again.' };
    });
    return replica;
  }

  /** An operation that has not begun when the wait ends is withdrawn, so that its caller knows that it never will. */
  async #untilOperation(
    id: string,
    look: (facts: Facts, operation: Operation, pressed: boolean) => Verdict,
  ): Promise<void> {
    const { ledger, actor } = this.#call;
    const latest = ({ state }: Facts): Operation => {
      const operation = state.operations.get(id);
      if (!operation) throw new ProblemError('timeout', `The operation ${id} is no longer known.`);
      if (
        operation.kind === 'create' &&
        /^(refused|rolledBack)$/.test(resultOf(operation)?.outcome ?? '')
      )
        this.#graph = { ...this.#graph, error: resultOf(operation)?.problem?.detail ?? null };
      return operation;
    };
    await this.#until(
      (facts, pressed) => look(facts, latest(facts), pressed),
      (facts) => `${MISSED[latest(facts).kind]}: ${holdUpOf(facts, latest(facts))}`,
      () =>
        ledger.decide(this.#graph.cluster, actor, (draft) =>
          withdraw(draft, id, 'its caller did not wait'),
        ),
    );
  }

  async #until(
    look: (facts: Facts, pressed: boolean) => Verdict,
    missed: (facts: Facts) => string,
    giveUp?: () => Promise<void>,
  ): Promise<void> {
    const { ledger, signal } = this.#call;
    const leftMs = (): number => (signal.aborted ? 0 : this.#deadline - performance.now());
    let verdict = look(this.#facts(), false);
    while (verdict === 'open' && leftMs() > 0) {
      await ledger.changed.wait(leftMs(), signal);
      verdict = look(this.#facts(), false);
    }
    if (verdict === 'open') {
      await giveUp?.().catch(() => undefined); // It expires by itself as well.
      verdict = look(this.#facts(), true);
    }
    if (verdict === 'met') return;
    const [graph, path] = [this.view(), graphPath(this.#graph)];
    if (verdict !== 'open') throw new ProblemError(verdict.code, verdict.detail, { graph });
    throw signal.aborted
      ? new ProblemError(
          'unavailable',
          `The coordinator is stopping. The work on ${path} goes on.`,
          { graph },
        )
      : new ProblemError('timeout', `After ${this.#timeout}, ${path} ${missed(this.#facts())}.`, {
          graph,
        });
  }

  #facts(): Facts {
    return factsOf(this.#call, this.#graph.cluster);
  }
}
