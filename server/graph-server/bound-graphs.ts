import { graphPath } from '../contract/names.ts';
import type { GraphName } from '../contract/names.ts';
import type { GraphSchema } from '../contract/schema/schema.ts';
import { indexBackend } from '../contract/schema/spec.ts';
import type { IndexBackend } from '../contract/schema/spec.ts';
import { EngineError } from '../engines/engine.ts';
import type { GraphRef } from '../engines/engine.ts';
import type { Database } from '../store/database.ts';
import { isCurrentAttempt } from '../store/graph-data/fence.ts';
import type { StoredGraph } from '../store/graph-data/graphs.ts';
import { ApiError } from './errors.ts';
import type { ServerMetrics } from './metrics.ts';
import { addGraphSchema } from './schema/portable.ts';
import { lacksBackend } from './search/graph-indexes.ts';
import type { Indexing } from './search/graph-indexes.ts';
import { ServedGraph } from './served-graph.ts';

function asRefusal(error: unknown): never {
  throw error instanceof ApiError ? new EngineError('refused', error.message) : error;
}

/**
 * The graphs that this server answers for. Only its agent changes them, so they are served while every
 * coordinator is down. They are kept in memory alone, so a server that restarts meanwhile serves none.
 */
export class BoundGraphs {
  readonly #graphs = new Map<string, ServedGraph>();
  readonly #database: Database;
  readonly #indexing: Indexing;
  readonly #maxGraphs: number;
  readonly #metrics: ServerMetrics;

  constructor(database: Database, indexing: Indexing, maxGraphs: number, metrics: ServerMetrics) {
    this.#database = database;
    this.#indexing = indexing;
    this.#maxGraphs = maxGraphs;
    this.#metrics = metrics;
  }

  get(name: GraphName): ServedGraph | undefined {
    return this.#graphs.get(graphPath(name));
  }

  names(): GraphName[] {
    return [...this.#graphs.values()].map((graph) => graph.ref);
  }

  async bind(ref: StoredGraph): Promise<void> {
    const bound = this.get(ref);
    const graph = bound?.ref.uid === ref.uid ? bound : this.#open(ref);
    await graph.schema().catch(asRefusal);
    if (!this.get(ref) && this.#graphs.size >= this.#maxGraphs) {
      throw new EngineError(
        'refused',
        `This server is full: --max-graphs is ${this.#maxGraphs}. Drop another graph, or raise --max-graphs.`,
      );
    }
    this.#graphs.set(graphPath(ref), graph);
    this.#metrics.bound.set(this.#graphs.size);
  }

  /** A newer graph of the same name stays bound. */
  release(ref: StoredGraph): void {
    if (this.get(ref)?.ref.uid === ref.uid) this.#graphs.delete(graphPath(ref));
    this.#metrics.bound.set(this.#graphs.size);
  }

  /** The graph need not be bound: a create applies its schema before anything serves it. */
  async applySchema(
    ref: StoredGraph & Pick<GraphRef, 'operation'>,
    schema: GraphSchema,
  ): Promise<void> {
    await this.#open(ref)
      .alter(async (draft, { sql }) => {
        // `search` replaces what is there, so an attempt that resumes late would undo a newer change.
        if (ref.operation && !(await isCurrentAttempt(sql, ref.operation)))
          throw new EngineError('unavailable', 'Another attempt has taken over this change.');
        addGraphSchema(draft, schema);
      })
      .catch(asRefusal);
  }

  get searchBackends(): IndexBackend[] {
    return indexBackend.options.filter((backend) => this.#indexing.backends[backend]);
  }

  checkBackend(backend: IndexBackend): void {
    if (!this.#indexing.backends[backend])
      throw new EngineError('refused', `index.backend: ${lacksBackend(backend)}`);
  }

  forgetSchema(name: GraphName): void {
    this.get(name)?.forgetSchema();
  }

  forgetSchemas(): void {
    for (const graph of this.#graphs.values()) graph.forgetSchema();
    this.#metrics.clears.inc();
  }

  #open(ref: StoredGraph): ServedGraph {
    return new ServedGraph(ref, this.#database, this.#indexing, () => this.#metrics.loads.inc());
  }
}
