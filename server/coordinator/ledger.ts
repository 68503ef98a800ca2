import type { Event } from '../contract/event.ts';
import { ProblemError } from '../contract/api/problem.ts';
import type { Position } from '../contract/replica.ts';
import { clusterOf, ClusterState } from '../contract/state/state.ts';
import { Bell } from '../runtime/bell.ts';
import { commitEvents } from '../store/commit.ts';
import type { Database, Sql } from '../store/database.ts';
import { eventsAfter } from '../store/events.ts';
import { readSnapshot } from '../store/snapshot.ts';
import { Census } from './census/census.ts';
import { Draft, noSuchCluster } from './draft.ts';
import type { Leases } from './leases.ts';
import { settleAfter } from './rules/settle.ts';

/** Gets each run of whole commits, or null when the state was replaced and events were missed. */
export type Follower = (events: Event[] | null) => void;

interface Request {
  /** Absent for a caller that only wants the state to be current. */
  decision?: { cluster: string; actor: string; rule: (draft: Draft) => unknown };
  /** It is made again soon, so finding nothing to do needs no confirming while the state is recent. */
  routine?: boolean;
  /** Statements that commit with the decision's events, or not at all. */
  write?: (sql: Sql) => Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const QUEUE_LIMIT = 10_000;
const BATCH_LIMIT = 64;
const CONTENTION_MS = 10_000;
const RECENT_MS = 400;

function stateIn(clusters: Map<string, ClusterState>, cluster: string): ClusterState {
  const state = clusters.get(cluster) ?? new ClusterState();
  clusters.set(cluster, state);
  return state;
}

/**
 * The database's state, in memory, and the one way to change it. A rule decides on the state as known
 * here, and its events commit only if no other coordinator has committed since; otherwise the ledger
 * catches up and the rule decides again. So every decision is serializable, and rules take no locks.
 */
export class Ledger {
  position: Position = { revision: -1, id: '' };
  /** Rings after each change of the state. */
  readonly changed = new Bell();
  readonly #database: Database;
  readonly #leases: Leases;
  readonly #followers = new Set<Follower>();
  readonly #censuses = new WeakMap<ClusterState, Census>();
  readonly #queue: Request[] = [];
  #clusters = new Map<string, ClusterState>();
  #busy = false;
  #committing: string | undefined;
  #currentAt = -Infinity;

  constructor(database: Database, leases: Leases) {
    this.#database = database;
    this.#leases = leases;
  }

  /** How long ago the state was last known to equal the database's. */
  get ageMs(): number {
    return performance.now() - this.#currentAt;
  }

  get clusters(): ReadonlyMap<string, ClusterState> {
    return this.#clusters;
  }

  state(cluster: string): ClusterState {
    const state = this.#clusters.get(cluster);
    if (!state) throw noSuchCluster(cluster);
    return state;
  }

  /** A cluster's graphs, counted and in order. It knows only commits, so a rule must not read it. */
  census(cluster: string): Census {
    const state = this.state(cluster);
    const census = this.#censuses.get(state) ?? new Census(state);
    this.#censuses.set(state, census);
    return census;
  }

  /** Gives the function that stops the following. */
  follow(follower: Follower): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }

  /** Resolves when the state holds everything that was committed before the call. */
  async sync(): Promise<void> {
    await this.#enqueue();
  }

  /** As `sync`, for a caller that has just read the id of the last event. */
  async syncTo(head: string): Promise<void> {
    if (head === this.position.id) this.#currentAt = performance.now();
    else await this.sync();
  }

  /** A cluster's state, with everything that was committed before the call. */
  async read(cluster: string): Promise<ClusterState> {
    await this.sync();
    return this.state(cluster);
  }

  /** Commits what `rule` drafts. It may run more than once; if it throws, nothing changes. */
  decide<T>(cluster: string, actor: string, rule: (draft: Draft) => T): Promise<T> {
    return this.#enqueue({ decision: { cluster, actor, rule } }) as Promise<T>;
  }

  /**
   * As `decide`, for a change to tables that the ledger does not hold. `write` runs first, in the commit's
   * transaction, and is rolled back unless `rule` drafts an event. Other commits wait for it meanwhile.
   */
  async decideWith<T>(
    cluster: string,
    actor: string,
    write: (sql: Sql) => Promise<T>,
    rule: (draft: Draft, written: T) => void,
  ): Promise<T> {
    let written!: T;
    await this.#enqueue({
      write: async (sql) => (written = await write(sql)),
      decision: { cluster, actor, rule: (draft) => rule(draft, written) },
    });
    return written;
  }

  /** As `decide`, for a rule that is run again and again. It keeps no commit waiting behind a needless read. */
  async review(cluster: string, actor: string, rule: (draft: Draft) => void): Promise<void> {
    await this.#enqueue({ decision: { cluster, actor, rule }, routine: true });
  }

  /** Whether the state has the commit that ends in the event `id`, or is about to. */
  knows(id: string): boolean {
    return id === this.position.id || id === this.#committing;
  }

  #enqueue(request: Omit<Request, 'resolve' | 'reject'> = {}): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#queue.length >= QUEUE_LIMIT) {
        return reject(
          new ProblemError('unavailable', 'The coordinator is overloaded. Try again shortly.'),
        );
      }
      this.#queue.push({ ...request, resolve, reject });
      if (!this.#busy) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#queue.length) {
      // A request with a write goes alone, so that its failure or rollback is nobody else's.
      const writer = this.#queue.slice(0, BATCH_LIMIT).findIndex(({ write }) => write);
      const batch = this.#queue.splice(0, writer < 0 ? BATCH_LIMIT : Math.max(writer, 1));
      try {
        for (const answer of await this.#commit(batch)) answer();
      } catch (error) {
        for (const request of batch) request.reject(error);
      }
    }
    this.#busy = false;
  }

  /** Commits a batch as one, and gives the functions that answer its callers. */
  async #commit(batch: Request[]): Promise<(() => void)[]> {
    const began = performance.now();
    const write = batch[0]?.write;
    const attempt = async (sql: Sql) => {
      await write?.(sql);
      const { events, answers } = this.#draft(batch);
      this.#committing = events.at(-1)?.id;
      const stored = events.length > 0 && (await commitEvents(sql, this.position, events));
      return { events, answers, stored };
    };
    // One slow catch-up, as at a start, is not contention: a second try always follows it.
    for (let tries = 0; tries < 2 || performance.now() - began < CONTENTION_MS; tries++) {
      const { events, answers, stored } = await (write
        ? this.#database.transaction(attempt, (result) => result.stored)
        : attempt(this.#database));
      if (!events.length) {
        const recent = this.ageMs < RECENT_MS && batch.every(({ routine }) => routine);
        if (tries > 0 || recent || !(await this.#catchUp())) return answers;
      } else if (stored) {
        this.#currentAt = performance.now();
        this.#apply(events);
        return answers;
      } else await this.#catchUp();
    }
    throw new ProblemError('unavailable', 'Other coordinators kept the database busy. Try again.');
  }

  #draft(batch: Request[]): { events: Event[]; answers: (() => void)[] } {
    const drafts: Draft[] = [];
    const declared = new Map<string, ClusterState>();
    let revision = this.position.revision;
    const answers = batch.map((request) => {
      if (!request.decision) return () => request.resolve(undefined);
      const { cluster, actor, rule } = request.decision;
      const state = this.#clusters.get(cluster) ?? stateIn(declared, cluster);
      const draft = new Draft(cluster, state, {
        actor,
        revision,
        now: this.#leases.now(),
        leaseOf: (role, id) => this.#leases.of({ cluster, role, id }),
      });
      try {
        const value = rule(draft);
        settleAfter(draft);
        drafts.push(draft);
        revision += draft.events.length;
        return () => request.resolve(value);
      } catch (error) {
        draft.undo();
        return () => request.reject(error);
      }
    });
    for (const draft of drafts.toReversed()) draft.undo();
    return { events: drafts.flatMap((draft) => draft.events), answers };
  }

  /** Says whether anything had changed. */
  async #catchUp(): Promise<boolean> {
    const events = await eventsAfter(this.#database, this.position);
    if (events) this.#apply(events);
    else await this.#reload();
    this.#currentAt = performance.now();
    return events?.length !== 0;
  }

  async #reload(): Promise<void> {
    const clusters = new Map<string, ClusterState>();
    this.position = await readSnapshot(this.#database, (change) =>
      stateIn(clusters, clusterOf(change)).apply(change),
    );
    this.#clusters = clusters;
    this.#announce(null);
  }

  #apply(events: Event[]): void {
    const last = events.at(-1);
    if (!last) return;
    for (const event of events) {
      const state = stateIn(this.#clusters, event.cluster);
      state.apply(event);
      this.#censuses.get(state)?.note(event);
      if (event.kind === 'cluster' && event.deleted) this.#clusters.delete(event.cluster);
    }
    this.position = { revision: last.revision, id: last.id };
    this.#announce(events);
  }

  #announce(events: Event[] | null): void {
    for (const follower of this.#followers) follower(events);
    this.changed.ring();
  }
}
