import { ProblemError } from '../../contract/api/problem.ts';
import { settingsInForce } from '../../contract/queries/guards.ts';
import { Bell } from '../../runtime/bell.ts';
import { bounds } from '../bounds.ts';
import type { Holds } from '../routing/holds.ts';
import type { Table } from '../table/fence.ts';
import type { OpenRequest } from './open-request.ts';

/** A request that takes longer keeps others from its thread. */
const QUICK_MS = 250;
const QUICK_KEPT = 10_000;
/** More than any real load, so that a replica with no seat is chosen last. */
const FULL = 1e7;

function add(counts: Map<string, number>, key: string, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count) counts.set(key, count);
  else counts.delete(key);
}

const keyOf = ({ graph, digest }: OpenRequest): string => digest + graph;

/**
 * A seat is a request's leave to go to a replica now. It has none while its graph runs as many requests as its guard
 * allows, or while it would take a server's spare thread.
 *
 * A server cannot take a thread back, so the spare is kept free ahead of need. That would cost throughput if it held
 * for all requests, so those whose digest was last quick are let through.
 */
export class Seats {
  readonly #table: Table;
  readonly #holds: Holds;
  readonly #workers: number;
  readonly #freed = new Bell();
  /** By graph. */
  readonly #running = new Map<string, number>();
  readonly #waiting = new Map<string, number>();
  /** By replica, the requests that may keep a thread for long. */
  readonly #slow = new Map<string, Set<OpenRequest>>();
  /** The digests, each with its graph, whose last request succeeded within `QUICK_MS`. */
  readonly #quick = new Set<string>();

  constructor(table: Table, holds: Holds, workers: number) {
    this.#table = table;
    this.#holds = holds;
    this.#workers = workers;
  }

  /** What to add to a replica's load. It must not rule the replica out, which would move a pinned graph. */
  surcharge(open: OpenRequest, replica: string | undefined): number {
    return replica !== undefined && this.#lacksThread(open, replica) ? FULL : 0;
  }

  has(open: OpenRequest, replica: string): boolean {
    return !this.#isCapped(open) && !this.#lacksThread(open, replica);
  }

  /** Returns when a seat may have come free. It throws when the request can wait no longer. */
  async wait(open: OpenRequest): Promise<void> {
    const { graph, asker } = open;
    const crowded = (this.#waiting.get(graph) ?? 0) >= bounds.waitingPerGraph;
    if (crowded || this.#holds.leftMs(asker) === 0) throw this.#refusal(open);
    add(this.#waiting, graph, 1);
    await this.#holds
      .hold(asker, async (signal) => {
        // Nothing rings for a change of the guards or of the replicas, so it also looks again by itself.
        do await this.#freed.wait(QUICK_MS, signal);
        while (!signal.aborted && this.#isCapped(open));
        if (signal.aborted) throw this.#refusal(open);
      })
      .finally(() => add(this.#waiting, graph, -1));
  }

  /** Keeps a seat for as long as a replica has the request. */
  async use<T>(
    open: OpenRequest,
    replica: string,
    send: () => Promise<T>,
    statusOf: (result: T) => number | undefined,
  ): Promise<T> {
    const [key, sentAt] = [keyOf(open), performance.now()];
    open.replica = replica;
    open.sentAt = sentAt;
    add(this.#running, open.graph, 1);
    if (!this.#quick.has(key)) this.#markSlow(open);
    try {
      const result = await send();
      if (performance.now() - sentAt > QUICK_MS) this.#quick.delete(key);
      else if (open.takesThread && (statusOf(result) ?? 500) < 400) this.#markQuick(key);
      return result;
    } finally {
      open.sentAt = undefined;
      add(this.#running, open.graph, -1);
      const slow = this.#slow.get(replica);
      if (slow?.delete(open) && !slow.size) this.#slow.delete(replica);
      if (this.#waiting.size) this.#freed.ring();
    }
  }

  /** Counts a request as slow once a replica has had it for too long, even if it was let through as quick. */
  review(open: OpenRequest, ms: number): void {
    if (ms <= QUICK_MS || !open.takesThread) return;
    this.#quick.delete(keyOf(open));
    this.#markSlow(open);
  }

  #markQuick(key: string): void {
    if (this.#quick.add(key).size > QUICK_KEPT)
      this.#quick.delete(this.#quick.keys().next().value ?? '');
  }

  #markSlow(open: OpenRequest): void {
    const { replica, takesThread } = open;
    if (takesThread && replica)
      this.#slow.set(replica, (this.#slow.get(replica) ?? new Set()).add(open));
  }

  #settings({ graph }: OpenRequest): ReturnType<typeof settingsInForce> {
    const { state } = this.#table;
    return settingsInForce(state.cluster, state.graphAt(graph));
  }

  /** Gateways and their workers do not talk to each other, so each has an equal part of a limit. */
  #partOf(limit: number): number {
    let gateways = 0;
    for (const { presence } of this.#table.state.gateways.values())
      if (presence === 'live') gateways++;
    return Math.max(1, Math.floor(limit / Math.max(gateways, 1) / this.#workers));
  }

  #isCapped(open: OpenRequest): boolean {
    if (open.isChange || (!open.graph && !open.takesThread)) return false;
    const { concurrency } = this.#settings(open);
    return (
      concurrency !== null && (this.#running.get(open.graph) ?? 0) >= this.#partOf(concurrency)
    );
  }

  #lacksThread(open: OpenRequest, replica: string): boolean {
    const slow = this.#slow.get(replica);
    if (!slow || !open.takesThread || this.#quick.has(keyOf(open))) return false;
    const { replicas, graphs } = this.#table.state;
    const threads = replicas.get(replica)?.scriptThreads;
    if (!threads || graphs.size < 2 || slow.size < this.#partOf(threads - 1)) return false;
    // The spare thread is for a graph that has none.
    return this.#settings(open).spareThread && [...slow].some(({ graph }) => graph === open.graph);
  }

  #refusal(open: OpenRequest): ProblemError {
    const whose = open.graph ? `The graph ${open.graph} has` : 'Scripts that name no graph have';
    const why = this.#isCapped(open)
      ? `as many requests running as its guard allows (${this.#settings(open).concurrency})`
      : "slow requests on all the servers' threads but those kept for other graphs";
    return new ProblemError('unavailable', `${whose} ${why}. The request was not run: try again.`);
  }
}
