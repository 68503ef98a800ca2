import { parseDuration } from '../contract/duration.ts';
import type { Event } from '../contract/event.ts';
import type { Graph } from '../contract/graph.ts';
import { graphPath } from '../contract/names.ts';
import type { GraphName } from '../contract/names.ts';
import { ProblemError } from '../contract/problem.ts';
import type { ProblemCode } from '../contract/problem.ts';
import type { ClusterState } from '../contract/state.ts';
import type { GraphView } from '../contract/views.ts';
import { judgeWait } from '../contract/wait.ts';
import type { WaitLevel } from '../contract/wait.ts';
import type { Call } from './context.ts';
import { DOING } from './rules/assignment.ts';
import { viewOfGraph } from './views.ts';

export type GraphEvent = Extract<Event, { kind: 'graph' }>;

/** How often a wait that depends on gateways reads their acknowledgements. */
const LEASE_POLL_MS = 15;

/** What keeps a graph from being ready or gone, naming the replicas. */
function holdUp(graph: Graph, { status }: GraphView): string {
  const { work } = graph;
  if (work?.replica)
    return `${work.replica} is still ${DOING[work.kind]} the graph${work.error ? ` (${work.error})` : ''}`;
  if (work)
    return work.kind === 'drop'
      ? 'not every gateway has stopped routing it'
      : 'no replica can take the work';
  if (graph.phase === 'releasing')
    return `it has yet to be released by ${graph.unreleased.join(', ')}`;
  const behind = status.replicas.filter(({ counted, state }) => counted && state !== 'READY');
  const named = behind.map(
    ({ id, state, error }) => `${id} is ${state}${error ? ` (${error})` : ''}`,
  );
  return status.total
    ? `it is ready on ${status.ready} of ${status.total}; ${named.join('; ')}`
    : 'no replica is live';
}

/**
 * One request's wait for one graph name. It hears the name's events from before the request decides
 * anything, because a graph that has gone, or work that has ended, leaves its outcome only there.
 */
export class GraphWait {
  readonly call: Call;
  readonly path: string;
  readonly events: GraphEvent[] = [];
  readonly #cluster: string;
  readonly #timeout: string;
  readonly #deadline: number;

  private constructor(call: Call, name: GraphName & { cluster: string }, timeout: string) {
    this.call = call;
    this.path = graphPath(name);
    this.#cluster = name.cluster;
    this.#timeout = timeout;
    this.#deadline = performance.now() + parseDuration(timeout);
  }

  static async run<T>(
    call: Call,
    name: GraphName & { cluster: string },
    timeout: string,
    body: (wait: GraphWait) => Promise<T>,
  ): Promise<T> {
    const wait = new GraphWait(call, name, timeout);
    const unfollow = call.ledger.follow((events) => {
      for (const event of events ?? []) {
        const ours =
          event.name === name.name && event.space === name.space && event.cluster === name.cluster;
        if (ours && event.kind === 'graph') wait.events.push(event);
      }
    });
    return body(wait).finally(unfollow);
  }

  get state(): ClusterState {
    return this.call.ledger.state(this.#cluster);
  }

  /** The graph as it is now, or as it was last seen. */
  latest(graph: Graph): Graph {
    return (
      this.state.graphs.get(graph.uid) ??
      this.events.findLast((event) => event.graph === graph.uid)?.value ??
      graph
    );
  }

  view(graph: Graph): GraphView {
    return viewOfGraph(this.state, this.latest(graph), this.call.ledger.position.revision);
  }

  problem(code: ProblemCode, graph: Graph, detail: string): ProblemError {
    return new ProblemError(code, detail, { graph: this.view(graph) });
  }

  /** Whether `ms` have passed since `began`, or the request's own time has run out. */
  pressed(began: number, ms: number): boolean {
    return performance.now() >= Math.min(began + ms, this.#deadline);
  }

  /** The first value that `look` gives. `missed` says what had not happened if time runs out. */
  async until<T>(
    graph: Graph,
    missed: string,
    look: () => T | undefined | Promise<T | undefined>,
    { onLeases = false } = {},
  ): Promise<T> {
    const { ledger, leases, signal } = this.call;
    for (;;) {
      const seen = ledger.position;
      const left = this.#deadline - performance.now();
      const value = await look();
      if (value !== undefined) return value;
      if (signal.aborted)
        throw this.problem(
          'unavailable',
          graph,
          `The coordinator is stopping. The work on ${this.path} goes on.`,
        );
      if (left <= 0) {
        const why = holdUp(this.latest(graph), this.view(graph));
        throw this.problem(
          'timeout',
          graph,
          `After ${this.#timeout}, ${this.path} ${missed}: ${why}.`,
        );
      }
      if (ledger.position === seen)
        await ledger.changed.wait(onLeases ? Math.min(left, LEASE_POLL_MS) : left, signal);
      if (onLeases) await leases.refresh();
    }
  }

  /** Waits until `level` is met. A create that fails is answered when its rollback has ended. */
  untilServed(graph: Graph, level: WaitLevel): Promise<GraphView> {
    return this.until(graph, 'is not ready', () => {
      const latest = this.latest(graph);
      const gone = !this.state.graphs.has(graph.uid);
      if (latest.error !== null) {
        if (!gone) return undefined;
        const taken = this.state.graphNamed(graph)?.origin === 'adopted';
        throw this.problem(
          taken ? 'conflict' : 'engine-refused',
          graph,
          `${this.path} was not created: ${latest.error}`,
        );
      }
      const view = this.view(graph);
      if (gone || view.status.state === 'DROPPING')
        throw this.problem('conflict', graph, `${this.path} was dropped.`);
      const verdict = judgeWait(level, view.status);
      if (verdict === 'impossible') {
        throw this.problem(
          'replica-failed',
          graph,
          `${this.path} cannot be bound everywhere: ${holdUp(latest, view)}.`,
        );
      }
      return verdict === 'met' ? view : undefined;
    });
  }

  /** Waits until the name is free. */
  async untilGone(graph: Graph): Promise<void> {
    await this.until(graph, 'is not gone', () => {
      const refused = this.events.find(
        (event) => event.type === 'graph.dropRefused' && event.graph === graph.uid,
      );
      if (refused) throw this.problem('engine-refused', graph, refused.message);
      return this.state.graphs.has(graph.uid) ? undefined : true;
    });
  }
}
