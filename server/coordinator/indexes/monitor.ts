import { isDeepStrictEqual } from 'node:util';
import { isIdle, SAMPLE_MS } from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import type { Sql } from '../../store/database.ts';
import { activeIndexes, keepSamples } from '../../store/index-work/samples.ts';
import { indexStatuses, liveIndexers } from '../../store/index-work/status.ts';
import type { IndexStatus } from '../../store/index-work/status.ts';
import { openAlertIds } from '../alerts/reading.ts';
import type { Reading } from '../alerts/reading.ts';
import type { Leases } from '../leases.ts';
import type { Ledger } from '../ledger.ts';
import { AT_REST, extendTrail, ratesOf } from './flow.ts';
import type { Tally } from './flow.ts';
import { viewOfIndex } from './view.ts';

/** Idle indexes are read this often, or when indexers come or go. It also mends a restored database. */
const READ_ALL_MS = 60_000;
/** Counting a huge backlog is slow, and must not take the database from the indexers that drain it. */
const REST_PER_READ = 10;
const REST_MS_PER_ITEM = 0.01;
const LONGEST_REST_MS = 10_000;

const iso = (ms: number): string => new Date(ms).toISOString();

/** What one coordinator last saw of a cluster's indexes. */
export interface IndexReading extends Reading {
  /** Those that are not plainly well, in the order of their names. */
  suspects: IndexView[];
  /** The first of an unbroken run of readings in which some index had no indexer. */
  unservedSince?: string;

  /** The age at which a backlog is an alert. */
  oldBacklogMs: number;
}

/** Gets each reading's time, and the indexes that it found changed or with dead letters. */
export type Listener = (at: string, changed: IndexView[]) => void;

/** Follows the figures of every index, for the watch, the alerts and the metrics, and keeps samples of them. */
export class IndexMonitor {
  readonly #sql: Sql;
  readonly #ledger: Ledger;
  readonly #leases: Leases;
  readonly #oldBacklogMs: number;
  readonly #listeners = new Set<Listener>();
  readonly #known = new Map<string, { view: IndexView; trail: Tally[] }>();
  /** The known ones that are not plainly well. */
  readonly #suspects = new Map<string, IndexView>();
  /** Those that were not idle, which must be read again even if nothing has touched them. */
  #busy: string[] = [];
  /** Not by name, or a cluster that is forgotten and declared again would have the old one's. */
  #readings = new Map<ClusterState | undefined, IndexReading>();
  #mark: string | undefined;
  #indexers = '';
  #readAt = 0;
  #readAllAt = -Infinity;
  #dueAt = 0;

  constructor(sql: Sql, ledger: Ledger, leases: Leases, oldBacklogMs: number) {
    this.#sql = sql;
    this.#ledger = ledger;
    this.#leases = leases;
    this.#oldBacklogMs = oldBacklogMs;
  }

  /** As of the last reading. */
  *indexes(): Generator<IndexView> {
    for (const { view } of this.#known.values()) yield view;
  }

  readingOf(cluster: string): IndexReading | undefined {
    return this.#readings.get(this.#ledger.clusters.get(cluster));
  }

  listen(listener: Listener): void {
    this.#listeners.add(listener);
  }

  /** As the database has them now, with the rates of the last reading. */
  async read(filter: Parameters<typeof indexStatuses>[1]): Promise<IndexView[]> {
    const at = iso(this.#leases.now());
    return (await indexStatuses(this.#sql, filter)).flatMap(
      (status) => this.#view(status, this.#known.get(status.id)?.trail, at) ?? [],
    );
  }

  /** All of a cluster's, as `read` would give them. It reads only those touched since the last reading. */
  async list(cluster: string): Promise<IndexView[]> {
    const at = iso(this.#leases.now());
    const { ids } = await this.#dueToRead(false);
    const fresh = await this.read({ cluster, ids });
    if (!ids) return fresh;
    const [asked, graphs] = [new Set(ids), this.#ledger.clusters.get(cluster)?.graphs];
    const untouched = [...this.indexes()]
      .filter(({ uid, graph }) => !asked.has(uid) && graphs?.has(graph.uid))
      .map((index) => ({ ...index, at }));
    return [...untouched, ...fresh];
  }

  run(log: Log, signal: AbortSignal): Promise<void> {
    const step = async (): Promise<void> => {
      const now = this.#leases.now();
      // The second test is for a database whose clock was set back.
      if (now < this.#dueAt && now >= this.#readAt) return;
      await this.#sample(now);
      const draining = this.#busy
        .map((id) => this.#known.get(id)?.view)
        .reduce((sum, view) => sum + (view && !view.paused ? view.backlog : 0), 0);
      const earned = Math.max(
        REST_PER_READ * (this.#leases.now() - now),
        REST_MS_PER_ITEM * draining,
      );
      const rest = Math.min(earned, LONGEST_REST_MS);
      this.#dueAt = Math.max(now - (now % SAMPLE_MS) + SAMPLE_MS, now + rest);
    };
    return repeat('sampling the indexes', SAMPLE_MS / 10, step, log, signal);
  }

  #view(status: IndexStatus, trail: Tally[] | undefined, at: string): IndexView | undefined {
    const graph = this.#ledger.clusters.get(status.cluster)?.graphs.get(status.graph);
    return graph && viewOfIndex(status, graph, trail ? ratesOf(trail) : AT_REST, at);
  }

  /** The indexes that may differ from the last reading, or undefined when all may. */
  async #dueToRead(all: boolean): Promise<{ ids?: string[]; mark?: string; indexers: string }> {
    const [since, busy, indexersThen] = [this.#mark, this.#busy, this.#indexers];
    const { ids, mark } = await activeIndexes(this.#sql, since);
    const indexers = this.#known.size ? JSON.stringify(await liveIndexers(this.#sql)) : '';
    if (all || since === undefined || indexers !== indexersThen) return { mark, indexers };
    return { ids: [...new Set([...ids, ...busy])], mark, indexers };
  }

  async #sample(now: number): Promise<void> {
    const knownAlerts = openAlertIds(this.#ledger.clusters.values());
    const allDue = Math.abs(now - this.#readAllAt) >= READ_ALL_MS;
    const { ids, mark, indexers } = await this.#dueToRead(allDue);
    const statuses = ids?.length === 0 ? [] : await indexStatuses(this.#sql, { ids });
    // An index may be of a graph that another coordinator has only just made.
    if (statuses.length) await this.#ledger.sync();

    const { changed, sampled } = this.#absorb(ids ?? [...this.#known.keys()], statuses, now);
    this.#mark = mark;
    this.#indexers = indexers;
    this.#readAt = now;
    if (!ids) this.#readAllAt = now;
    this.#noteSuspects(iso(now), knownAlerts);
    if (this.#known.size) for (const listener of this.#listeners) listener(iso(now), changed);

    const at = iso(now - (now % SAMPLE_MS));
    const samples = sampled.map(({ uid, backlog, oldestMs, inRate, outRate, lagMs }) => {
      return { index: uid, at, backlog, oldestMs, inRate, outRate, lagMs };
    });
    if (samples.length) await keepSamples(this.#sql, samples);
  }

  /** What was `asked` for and is not among `statuses` has been dropped. */
  #absorb(
    asked: string[],
    statuses: IndexStatus[],
    now: number,
  ): Record<'changed' | 'sampled', IndexView[]> {
    const gone = new Set(asked);
    // The rows of a forgotten cluster are deleted, which no reading of what was touched would show.
    for (const { uid, cluster, graph } of this.indexes())
      if (!this.#ledger.clusters.get(cluster)?.graphs.has(graph.uid)) gone.add(uid);
    const changed: IndexView[] = [];
    const sampled: IndexView[] = [];
    for (const status of statuses) {
      const { id, backlog, done, deadLetters } = status;
      const before = this.#known.get(id);
      const wasIdle = !before || isIdle(before.view);
      // An idle index was as it is remembered until the reading before this one.
      const earlier = wasIdle
        ? before?.trail.slice(-1).map((tally) => ({ ...tally, at: this.#readAt }))
        : before.trail;
      const trail = extendTrail(earlier ?? [], { at: now, backlog, done, deadLetters });
      const view = this.#view(status, trail, iso(now));
      if (!view) continue;
      gone.delete(id);
      this.#known.set(id, { view, trail });
      if (view.state !== 'current' || (view.verify && view.verify.state !== 'done'))
        this.#suspects.set(id, view);
      else this.#suspects.delete(id);
      // A reader may have seen a dead letter leave that has come back since.
      if (deadLetters || !isDeepStrictEqual(view, { ...before?.view, at: view.at }))
        changed.push(view);
      // The first idle sample is kept, to tell an idle stretch from one that nobody watched.
      if (!wasIdle || !isIdle(view)) sampled.push(view);
    }
    for (const id of gone) {
      this.#known.delete(id);
      this.#suspects.delete(id);
    }
    this.#busy = sampled.map(({ uid }) => uid);
    return { changed, sampled };
  }

  #noteSuspects(at: string, knownAlerts: ReadonlySet<string>): void {
    const before = this.#readings;
    this.#readings = new Map(
      [...this.#ledger.clusters.values()].map((state) => [
        state,
        { at, suspects: [], knownAlerts, oldBacklogMs: this.#oldBacklogMs },
      ]),
    );
    for (const index of this.#suspects.values())
      this.readingOf(index.cluster)?.suspects.push(index);
    for (const [state, reading] of this.#readings) {
      reading.suspects.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
      if (reading.suspects.some(({ indexers }) => !indexers))
        reading.unservedSince = before.get(state)?.unservedSince ?? at;
    }
  }
}
