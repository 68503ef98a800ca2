import type { z } from 'zod';
import type { Sql } from '../../../store/database.ts';
import { allReplicas, liveReplicas, servingReplicas } from '../../../store/serving.ts';
import type { ServingReplica } from '../../../store/serving.ts';
import { EngineError } from '../../engine.ts';
import type { ServerSettings } from '../../engine.ts';
import type { Script } from './script.ts';
import { Server } from './server.ts';
import type { RunOptions } from './server.ts';
import { isTested } from './version.ts';

const FRESH_MS = 1000;
/** A server that failed is asked last for this long, as its agent may take a while to say so. */
const SHUNNED_MS = 10_000;
const TRIES = 3;
/** Rollouts bring new addresses without end. */
const FORGET_MS = 10 * 60_000;

export interface KnownServer extends ServingReplica {
  server: Server;
}

/** A cluster's servers as its agents last reported them. It needs the database, and no coordinator. */
export class Servers {
  readonly #sql: Sql;
  readonly #cluster: string;
  readonly #credentials: ServerSettings['credentials'];
  readonly #byUrl = new Map<string, { server: Server; failedAt: number; seenAt: number }>();
  readonly #byGraph = new Map<string, Promise<ServingReplica[]>>();
  #calls = 0;

  constructor(sql: Sql, cluster: string, credentials: ServerSettings['credentials']) {
    this.#sql = sql;
    this.#cluster = cluster;
    this.#credentials = credentials;
  }

  /** Every live server, whatever its version. */
  async live(): Promise<KnownServer[]> {
    for (const [url, { seenAt }] of this.#byUrl)
      if (performance.now() - seenAt > FORGET_MS) this.#byUrl.delete(url);
    return (await liveReplicas(this.#sql, this.#cluster)).map((replica) => this.#known(replica));
  }

  /** Those that are down too. */
  async all(): Promise<KnownServer[]> {
    return (await allReplicas(this.#sql, this.#cluster)).map((replica) => this.#known(replica));
  }

  /** Those that may have the graph, whatever their version. `rank` says how sure that is. */
  async of(graph: string): Promise<KnownServer[]> {
    let replicas = this.#byGraph.get(graph);
    if (!replicas) {
      this.#byGraph.set(graph, (replicas = servingReplicas(this.#sql, this.#cluster, graph)));
      setTimeout(() => this.#byGraph.delete(graph), FRESH_MS).unref();
    }
    return (await replicas).map((replica) => this.#known(replica));
  }

  /**
   * Runs a script that only reads, and may use JanusGraph's internals, on a server of a tested version where
   * the graph is ready. Calls are spread over such servers, and one that fails goes to another.
   */
  async run<T>(
    graph: string,
    script: Script,
    input: unknown,
    output: z.ZodType<T>,
    options: Omit<RunOptions, 'writes'>,
  ): Promise<T> {
    const all = await this.of(graph);
    let failure: unknown = new EngineError(
      'unavailable',
      all[0]
        ? `This reads JanusGraph's internals, and its version ${all[0].version} is untested.`
        : `No server has the graph ${graph} ready.`,
    );
    for (const { url, server } of this.#bestFirst(all).slice(0, TRIES)) {
      try {
        return await server.run(script, input, output, options);
      } catch (error) {
        if (options.signal.aborted) throw error;
        failure = error;
        const state = this.#byUrl.get(url);
        if (state && error instanceof EngineError && error.failure !== 'refused')
          state.failedAt = performance.now();
      }
    }
    throw failure;
  }

  close(): void {
    for (const { server } of this.#byUrl.values()) server.close();
  }

  #bestFirst(all: KnownServer[]): KnownServer[] {
    const tested = all.filter(({ version }) => isTested(version));
    const first = this.#calls++ % (tested.length || 1);
    const shunned = ({ url }: KnownServer): number =>
      Number(performance.now() - (this.#byUrl.get(url)?.failedAt ?? -Infinity) < SHUNNED_MS);
    return [...tested.slice(first), ...tested.slice(0, first)].sort(
      (a, b) => shunned(a) - shunned(b) || a.rank - b.rank,
    );
  }

  #known(replica: ServingReplica): KnownServer {
    const { url, dnsName } = replica;
    const settings = { url, dnsName: dnsName ?? undefined, credentials: this.#credentials };
    const state = this.#byUrl.get(url) ?? { server: new Server(settings), failedAt: -Infinity };
    this.#byUrl.set(url, Object.assign(state, { seenAt: performance.now() }));
    return { ...replica, server: state.server };
  }
}
