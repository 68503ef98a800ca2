import type { ListedIndex } from '../../engines/source.ts';
import { backoffMs } from '../../runtime/backoff.ts';
import { messageOf } from '../../runtime/errors.ts';
import { KeyedQueue } from '../../runtime/keyed-queue.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import { dropIndexesOfGoneGraphs } from '../../store/index-work/engine-indexes.ts';
import { graphsChangedSince, publishedGraphs } from '../../store/published.ts';
import type { PublishedGraph } from '../../store/published.ts';
import type { Names } from './ownership.ts';
import { inspect } from './inspect.ts';
import type { Inspector } from './inspect.ts';

const POLL_MS = 250;
/** All graphs are read this often, for changes that no event tells of, such as a restore of the database. */
const READ_ALL_MS = 60_000;
const INSPECT_MS = { well: 10_000, refused: 5000 };
/** How long it holds that the graph's servers use an index, as they may be given another address. */
const PROOF_MS = 10 * 60_000;
const RETRY = { firstMs: 250, maxMs: 30_000 };
/** Routine inspections visit no more graphs than this in a second, however many there are. */
const GRAPHS_A_SECOND = 20;
const QUEUE = { concurrency: 2, slowMs: 5000 };

interface Entry {
  graph: PublishedGraph;
  listed: ListedIndex[];
  /** On `performance.now()`. */
  provenAt: number;
  /** Inspections that have failed in a row. */
  failures: number;
}

/** Only an adopted graph can share an index with another, as a created graph's are named from its uid. */
function mayCollide({ origin }: PublishedGraph): boolean {
  return origin === 'adopted';
}

/** Keeps a cluster's rows equal to the engine's indexes. Any number of indexers may do so at once. */
export class Catalog {
  readonly #inspector: Inspector;
  readonly #cluster: string;
  readonly #log: Log;
  readonly #graphs = new Map<string, Entry>();
  readonly #byIndexName = new Map<string, Set<Names>>();
  /** Graphs whose servers were never asked. Any of them may share an index, so new rows wait for them. */
  readonly #unasked = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #inspections: KeyedQueue;
  #revision: number | undefined;
  #readAllAt = -Infinity;

  constructor(inspector: Inspector, cluster: string, log: Log) {
    this.#inspector = inspector;
    this.#cluster = cluster;
    this.#log = log;
    this.#inspections = new KeyedQueue((uid) => this.#reconcile(uid), QUEUE, inspector.signal);
  }

  run(): Promise<void> {
    const { signal } = this.#inspector;
    return repeat('reading the graphs', POLL_MS, () => this.#readGraphs(), this.#log, signal);
  }

  /** One of the graph's indexes is not as it was. */
  lookAgain(graph: string): void {
    const entry = this.#graphs.get(graph);
    if (entry) entry.provenAt = -Infinity;
    this.#inspections.add(graph);
  }

  async #readGraphs(): Promise<void> {
    const { sql } = this.#inspector;
    const { revision, uids } = await graphsChangedSince(sql, this.#cluster, this.#revision);
    const all = performance.now() - this.#readAllAt > READ_ALL_MS;
    if (all || uids.length > 0) {
      const graphs = await publishedGraphs(sql, this.#cluster, all ? undefined : uids);
      const gone = new Set(all ? this.#graphs.keys() : uids);
      for (const { uid } of graphs) gone.delete(uid);
      if (all || gone.size > 0) await dropIndexesOfGoneGraphs(sql, this.#cluster);
      for (const uid of gone) this.#forget(uid);
      // All are noted before any is inspected, so that each inspection knows which others are yet to come.
      const changed = graphs.filter((graph) => this.#note(graph));
      const priority = this.#revision === undefined ? 'routine' : 'urgent';
      for (const { uid } of changed) this.#inspections.add(uid, priority);
    }
    if (all) this.#readAllAt = performance.now();
    this.#revision = revision;
  }

  /** Says whether its indexes may have changed. */
  #note(graph: PublishedGraph): boolean {
    const entry = this.#graphs.get(graph.uid);
    if (!entry) {
      this.#graphs.set(graph.uid, {
        graph,
        listed: [],
        provenAt: -Infinity,
        failures: 0,
      });
      if (mayCollide(graph)) this.#unasked.add(graph.uid);
      return true;
    }
    const was = entry.graph;
    entry.graph = graph;
    return (
      graph.generation !== was.generation ||
      graph.busy !== was.busy ||
      graph.observed !== was.observed
    );
  }

  #forget(uid: string): void {
    const entry = this.#graphs.get(uid);
    if (entry) this.#noteListed(entry, []);
    this.#graphs.delete(uid);
    this.#noteAsked(uid);
  }

  #noteListed(entry: Entry, listed: ListedIndex[]): void {
    for (const { engine } of entry.listed.map(({ definition }) => definition)) {
      const namesakes = this.#byIndexName.get(engine.index);
      if (namesakes?.delete(engine) && namesakes.size === 0) this.#byIndexName.delete(engine.index);
    }
    entry.listed = listed;
    for (const { engine } of listed.map(({ definition }) => definition))
      this.#byIndexName.set(
        engine.index,
        (this.#byIndexName.get(engine.index) ?? new Set()).add(engine),
      );
  }

  #noteAsked(uid: string): void {
    if (!this.#unasked.delete(uid) || this.#unasked.size > 0) return;
    for (const waiting of this.#waiting) this.#inspections.add(waiting, 'routine');
    this.#waiting.clear();
  }

  async #inspect(entry: Entry): Promise<number | undefined> {
    const { source, signal } = this.#inspector;
    const { graph } = entry;
    try {
      const listed = await source.list(graph.name, signal);
      if (!this.#graphs.has(graph.uid)) return undefined;
      this.#noteListed(entry, listed);
    } finally {
      this.#noteAsked(graph.uid);
    }
    const mayAdd = this.#unasked.size === 0 || !mayCollide(graph);
    if (!mayAdd && entry.listed.length > 0) this.#waiting.add(graph.uid);
    const namesakes = (index: string): Names[] => [...(this.#byIndexName.get(index) ?? [])];
    const proveAgain = performance.now() - entry.provenAt > PROOF_MS;
    if (proveAgain) entry.provenAt = performance.now();
    const listing = { graph, listed: entry.listed, proveAgain, namesakes };
    const rows = await inspect(this.#inspector, listing, mayAdd);
    return rows.some(({ refusal }) => refusal !== null) ? INSPECT_MS.refused : INSPECT_MS.well;
  }

  /** Gives the time until the graph's next inspection, if there is to be one. */
  async #reconcile(uid: string): Promise<number | undefined> {
    const entry = this.#graphs.get(uid);
    if (!entry) return undefined;
    const spaced = (ms: number): number =>
      Math.max(ms, (1000 * this.#graphs.size) / GRAPHS_A_SECOND) * (0.9 + Math.random() / 5);
    try {
      const againMs = await this.#inspect(entry);
      entry.failures = 0;
      return againMs === undefined ? undefined : spaced(againMs);
    } catch (error) {
      // A graph that was just published or dropped fails once or twice in the ordinary course.
      if (++entry.failures === 3 && !this.#inspector.signal.aborted) {
        const words = `its indexes could not be listed, which will be tried again: ${messageOf(error)}`;
        this.#log.warn({ graph: entry.graph.name }, words);
      }
      return entry.failures < 8 ? backoffMs(RETRY, entry.failures) : spaced(RETRY.maxMs);
    }
  }
}
