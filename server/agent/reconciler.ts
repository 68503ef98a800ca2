import type { Graph } from '../contract/graph.ts';
import { graphPath } from '../contract/names.ts';
import type { GraphName } from '../contract/names.ts';
import { runnerOf } from '../contract/operation.ts';
import { messageOf } from '../runtime/errors.ts';
import { KeyedQueue } from '../runtime/keyed-queue.ts';
import { Attempts } from './attempts.ts';
import { Binder } from './binder.ts';
import type { Stuck } from './binder.ts';
import { OperationRunner } from './operation-runner.ts';
import type { TakeStep } from './operation-runner.ts';
import type { Pass } from './pass.ts';
import type { Reporter } from './reporter.ts';
import type { Parts } from './parts.ts';

/** What this agent remembers of one graph. */
interface Tracked {
  graph: Graph;
  binder: Binder;
  runner?: OperationRunner;
  releasing: Attempts;
}

const QUEUE = { concurrency: 4, slowMs: 5000 };

/**
 * Makes the replica match the coordinator's state, a graph at a time. The key is the graph's name, so the
 * old and the new graph of a name are never handled at once, and a pass depends on no particular event.
 */
export class Reconciler {
  readonly #parts: Parts & { reporter: Reporter };
  readonly #signal: AbortSignal;
  readonly #queue: KeyedQueue;
  readonly #tracked = new Map<string, Tracked>();

  constructor(parts: Parts & { reporter: Reporter }, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    this.#queue = new KeyedQueue((path) => this.#reconcile(path), QUEUE, signal);
  }

  get queued(): number {
    return this.#queue.size;
  }

  bindingStates(): Binder['state'][] {
    return [...this.#tracked.values()]
      .filter(({ graph }) => graph.phase === 'published')
      .map(({ binder }) => binder.state);
  }

  /** A binding that a restart of the server may cure. */
  stuck(): Stuck | undefined {
    const all = [...this.#tracked.values()].flatMap(
      ({ graph, binder }) => (graph.phase === 'published' && binder.stuck) || [],
    );
    return all.find(({ certain }) => certain) ?? all[0];
  }

  hasProven(graph: Graph): boolean {
    const incarnation = this.#parts.session.membership?.incarnation;
    return this.#tracked.get(graphPath(graph))?.binder.hasProven(graph, incarnation) ?? false;
  }

  wake(name: GraphName): void {
    this.#queue.add(graphPath(name));
  }

  /** Proves a binding again, although nothing is known to have changed. */
  check(name: GraphName, priority: 'urgent' | 'routine'): void {
    this.#tracked.get(graphPath(name))?.binder.recheck();
    this.#queue.add(graphPath(name), priority);
  }

  /** Goes over everything, and reports it afresh. Operations go first. */
  restate(): void {
    for (const [path, { binder }] of this.#tracked) {
      binder.restate();
      this.#queue.add(path, 'routine');
    }
    const { state } = this.#parts.mirror;
    for (const graph of state.graphs.values()) {
      this.#queue.add(graphPath(graph), state.underWayOn(graph.uid) ? 'urgent' : 'routine');
    }
  }

  async #reconcile(path: string): Promise<number | undefined> {
    const { admin, mirror, session } = this.#parts;
    const { membership } = session;
    if (!membership || !mirror.state.cluster) return undefined;
    const { settings } = mirror.state.cluster;
    const [space = '', name = ''] = path.split('/');
    const graph = mirror.state.graphNamed({ space, name });
    const passOver = (graph: Graph): Pass => ({
      ...membership,
      graph: {
        ...graph,
        operation: mirror.state.underWayOn(graph.uid),
        hasIndexWork: mirror.state.operationsOn(graph.uid).some(({ index }) => index),
        ordinal: membership.ordinal,
        settings,
      },
      admin,
      signal: this.#signal,
    });

    const known = this.#tracked.get(path);
    if (known && known.graph.uid !== graph?.uid) {
      // The name is no longer reserved for it, so only an engine that works by uid can let go safely.
      const waitMs = membership.capabilities.fencedDeletes
        ? await this.#release(passOver(known.graph), known)
        : undefined;
      if (waitMs !== undefined) return waitMs;
      this.#tracked.delete(path);
    }
    if (!graph) return undefined;

    const tracked = this.#track(graph);
    const pass = passOver(graph);
    if (graph.phase === 'releasing') {
      return graph.unreleased.includes(session.params.replica)
        ? this.#release(pass, tracked)
        : undefined;
    }
    const waits: (number | undefined)[] = [];
    const operation = pass.graph.operation;
    if (operation && runnerOf(operation)?.incarnation === membership.incarnation) {
      tracked.runner ??= new OperationRunner(this.#takeStep);
      waits.push(await tracked.runner.reconcile({ ...pass, signal: session.leased }, operation));
      // The operation has changed the graph, and the watch is about to say how.
      if (operation.kind === 'schema' && tracked.binder.state === 'READY') return waits[0];
    } else tracked.runner = undefined;
    if (graph.phase === 'published') waits.push(await tracked.binder.reconcile(pass));
    const soonest = Math.min(...waits.map((ms) => ms ?? Infinity));
    return soonest === Infinity ? undefined : soonest;
  }

  #track(graph: Graph): Tracked {
    const { reporter, session } = this.#parts;
    const tracked = this.#tracked.get(graphPath(graph)) ?? {
      graph,
      releasing: new Attempts(),
      binder: new Binder(
        (incarnation, report) => reporter.say(incarnation, report.graph, report),
        () => session.trouble === undefined,
      ),
    };
    tracked.graph = graph;
    this.#tracked.set(graphPath(graph), tracked);
    return tracked;
  }

  async #release(
    { graph, admin, incarnation }: Pass,
    { releasing }: Tracked,
  ): Promise<number | undefined> {
    const { reporter, log, session } = this.#parts;
    // A release may delete by name, and the name is freed without waiting for a replica that is lost.
    const signal = session.leased;
    // Each other replica's release is an event, and is no reason to do this one again.
    const fresh = releasing.aimAt(incarnation, graph.retriedAt);
    if (!fresh && releasing.waitMs) return releasing.waitMs;
    try {
      if (!graph.settings.observe && (fresh || releasing.failures))
        await admin.release(graph, signal);
    } catch (error) {
      log.warn(
        { graph: graphPath(graph) },
        `the graph was not released, and will be tried again: ${messageOf(error)}`,
      );
      return releasing.fail();
    }
    releasing.succeed();
    if (graph.unreleased.includes(session.params.replica))
      reporter.say(incarnation, graph.uid, 'released');
    return undefined;
  }

  readonly #takeStep: TakeStep = ({ graph, incarnation, signal }, { id, attempt }, report) =>
    this.#parts.api.reportWork({
      params: this.#parts.session.params,
      body: { incarnation, graph: graph.uid, work: id, attempt, report },
      signal,
    });
}
