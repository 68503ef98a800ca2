import type { Graph } from '../../contract/graph.ts';
import { graphName, graphPath, spaceName } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { GraphView } from '../../contract/state/views.ts';
import type { Protocol, Reply } from '../../engines/protocol.ts';
import { pause } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import { questionOf, Refusal } from '../http/caller.ts';
import type { Member } from '../member.ts';
import type { Table } from '../table/fence.ts';
import type { Holds, Waiter } from './holds.ts';
import { Pacer } from './pacer.ts';
import type { Router } from './router.ts';
import { SharedRuns } from './shared-runs.ts';
import type { Call } from '../upstream/connections.ts';

const COORDINATOR_MS = 3000;
const MOST_QUEUED_MS = 2000;
const CATCH_UP_MS = 1000;
const AGAIN_MS = 100;

export interface RoutingContext extends Member {
  protocol: Protocol;
  mirror: Table;
  router: Router;
  holds: Holds;
}

type Recorded = GraphView | 'unrecorded' | 'unanswered';
type Lookup = 'found' | 'absent' | 'unanswered' | Reply;

/** Whether the table would have a request for this graph refused. */
export function isGone(graph: Graph | undefined): boolean {
  return graph === undefined || graph.phase === 'deleting' || graph.phase === 'releasing';
}

/** Whether a graph is being dropped or rolled back. */
export function isLeaving({ status, publishedAt }: GraphView): boolean {
  return status.state === 'DROPPING' || (status.state === 'FAILED' && publishedAt === null);
}

/**
 * Decides about a graph that the table lacks. The table may lag an answer that was given elsewhere, and
 * the engine may hold a graph that the coordinator has not heard of, so both are asked.
 */
export class Discovery {
  readonly #context: RoutingContext;
  readonly #records = new SharedRuns<Recorded>();
  readonly #lookups = new SharedRuns<Lookup>();
  readonly #pacer = new Pacer(bounds.lookupsPerSecond, MOST_QUEUED_MS);

  constructor(context: RoutingContext) {
    this.#context = context;
  }

  /** True when the graph is proven not to exist. Otherwise the table is worth another look. */
  async provesMissing(name: GraphName, waiter: Waiter, signal: AbortSignal): Promise<boolean> {
    const { protocol } = this.#context;
    if (!spaceName.safeParse(name.space).success || !graphName.safeParse(name.name).success) {
      return true;
    }
    const recorded = await this.#recordOf(name);
    if (typeof recorded === 'object') {
      if (isLeaving(recorded)) return true;
      await this.#appear(name, signal);
      return false;
    }
    if (recorded === 'unrecorded' && protocol.coordinated) return true;

    const question = questionOf(waiter, protocol.check(name, 'use'));
    // An answer is shared only among callers with the same credentials.
    const key = [graphPath(name), ...question.headers].join(' ');
    const found = await this.#lookups.share(key, () => this.#askEngine(name, question));
    if (found === 'absent') return true;
    if (typeof found === 'object') throw new Refusal(found);
    if (found === 'found') await this.#appear(name, signal);
    else await pause(AGAIN_MS, signal);
    return false;
  }

  /** Those of a request's unlisted names that are graphs, which the table has yet to hear of. */
  async recorded(unlisted: readonly GraphName[]): Promise<GraphName[]> {
    if (!this.#context.mirror.health.connected) return [];
    const records = await Promise.all(unlisted.map((name) => this.#recordOf(name)));
    return unlisted.filter((_, at) => typeof records[at] === 'object');
  }

  /** Waits for leave to trouble the engine about an unknown name. */
  async pace(name: GraphName): Promise<void> {
    const waitMs = this.#pacer.book(performance.now());
    if (waitMs === undefined) {
      throw new ProblemError(
        'unavailable',
        `The gateway does not know the graph ${graphPath(name)}, and too many requests name unknown graphs for it to ask the engine now. Try again.`,
      );
    }
    if (waitMs > 0) await pause(waitMs, this.#context.halt);
  }

  async #appear(name: GraphName, signal: AbortSignal): Promise<void> {
    const { mirror } = this.#context;
    const there = (): true | undefined => !isGone(mirror.state.graphNamed(name)) || undefined;
    await mirror.changed.until(there, CATCH_UP_MS, signal);
  }

  #recordOf(name: GraphName): Promise<Recorded> {
    return this.#records.share(graphPath(name), () => this.#askCoordinator(name));
  }

  async #askCoordinator(name: GraphName): Promise<Recorded> {
    const { api, cluster, halt } = this.#context;
    try {
      const params = { cluster, ...name };
      return await api.getGraph({ params, signal: halt, deadlineMs: COORDINATOR_MS });
    } catch (error) {
      return isProblem(error, 'not-found') ? 'unrecorded' : 'unanswered';
    }
  }

  async #askEngine(name: GraphName, question: Call): Promise<Lookup> {
    const { api, cluster, mirror, protocol, router, halt } = this.#context;
    await this.pace(name);

    const revision = mirror.health.position?.revision ?? 0;
    // The replica that runs drops is the least likely to remember a graph that is gone.
    const anywhere = { graphs: [], provisioner: false, port: 'rest' } as const;
    const upstream = router.pick({ ...anywhere, provisioner: true }) ?? router.pick(anywhere);
    const result = await upstream?.send(question);
    if (result?.ending !== 'replied') return 'unanswered';
    const verdict = protocol.readCheck(result.reply);
    if (verdict !== 'exists') return verdict === 'absent' ? 'absent' : result.reply;

    if (!protocol.coordinated) {
      const body = { revision, spaces: [name.space], graphs: [name] };
      await api.adoptGraphs({ params: { cluster }, body, signal: halt });
    }
    return 'found';
  }
}
