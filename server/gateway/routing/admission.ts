import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Need } from '../../engines/protocol.ts';
import { Discovery, isGone } from './discovery.ts';
import type { RoutingContext } from './discovery.ts';
import type { Awaits, Waiter } from './holds.ts';
import { obstacle } from './choose.ts';

const MOST_SERVED = 1000;

/** Keeps a request, of either transport, until its graphs are ready or proven missing. */
export class Admission {
  readonly #context: RoutingContext;
  readonly #discovery: Discovery;
  /** Unlisted names that a server has taken, such as a start script's traversal sources. */
  readonly #served = new Set<string>();

  constructor(context: RoutingContext) {
    this.#context = context;
    this.#discovery = new Discovery(context);
  }

  /** Adds to a need the unlisted names that turn out to be graphs. */
  async complete(need: Need, unlisted: readonly GraphName[]): Promise<Need> {
    const doubtful = unlisted.filter((name) => !this.#served.has(graphPath(name)));
    return { ...need, graphs: [...need.graphs, ...(await this.#discovery.recorded(doubtful))] };
  }

  /** A server took these names, so the coordinator need not be asked about them at each request. */
  noteServed(unlisted: readonly GraphName[]): void {
    if (this.#served.size >= MOST_SERVED) this.#served.clear();
    for (const name of unlisted) this.#served.add(graphPath(name));
  }

  /** One replica has refused a request's aliases. Asking them all about an unknown name is rationed. */
  async beforeTryingOthers(unlisted: readonly GraphName[]): Promise<void> {
    for (const name of unlisted) this.#served.delete(graphPath(name));
    if (unlisted[0]) await this.#discovery.pace(unlisted[0]);
  }

  /**
   * Every replica that could be asked has said, in `words`, that it lacks the request's graph. If the table has
   * that graph, the servers have just restarted, so this throws a 503: the caller must not hear that it is unknown.
   * A script for an adopted graph is the exception, as it may use an alias that no server binds.
   */
  refuseIfListed({ graphs, port }: Need, words: string): void {
    const listed = graphs.find((name) => {
      const graph = this.#context.mirror.state.graphNamed(name);
      const exact = port === 'rest' || graph?.origin === 'created';
      return !isGone(graph) && exact && words.includes(name.name);
    });
    if (!listed) return;
    throw new ProblemError(
      'unavailable',
      `The graph ${graphPath(listed)} is no longer open where it was ready, as after a restart. The request was not run: try again.`,
    );
  }

  /** Holds a request until `ready`, or gives a graph of `need` that does not exist. It throws when time is up. */
  async holdUntil(
    waiter: Waiter,
    need: Need,
    ready: () => boolean,
    awaits: Awaits = ({ draining, capabilities }) =>
      !draining && (!need.provisioner || capabilities?.provisions === true),
  ): Promise<GraphName | undefined> {
    const { holds, mirror } = this.#context;
    if (ready()) return undefined;
    if (need.replica !== undefined) throw this.notServed(need);
    const wait = async (signal: AbortSignal): Promise<GraphName | undefined> => {
      while (!ready()) {
        if (signal.aborted) throw this.notServed(need);
        const { state } = mirror;
        const gone = state.cluster && need.graphs.find((name) => isGone(state.graphNamed(name)));
        if (!gone) await mirror.changed.wait(holds.leftMs(waiter), signal);
        else if (await this.#discovery.provesMissing(gone, waiter, signal)) return gone;
      }
      return undefined;
    };
    return holds.hold(waiter, wait, awaits, need.graphs);
  }

  notServed(need: Need): ProblemError {
    const why = obstacle(this.#context.mirror.state, need);
    return new ProblemError('unavailable', `${why} The request was not run: try again.`);
  }
}
