import { startFollowedCluster } from '../../e2e/support/followed-cluster.ts';
import type { FollowedGraph } from '../../e2e/support/followed-cluster.ts';
import { groovy, openSearchUrl } from '../../e2e/support/janusgraph.ts';
import { startProxy } from '../../e2e/support/proxy.ts';
import { until } from '../../e2e/support/until.ts';
import { pidOf } from '../../scripts/engines/janusgraph.mjs';
import { MODE_CHANGE_MS } from '../../server/indexer/follow/coverage.ts';
import { meter } from '../processor.ts';

const COMMIT = `
  def graph = ConfiguredGraphFactory.open(input.graph)
  def vertex
  input.commits.times {
    vertex = graph.addVertex(T.label, 'person', 'name', 'person ' + System.nanoTime())
    graph.tx().commit()
  }
  [id: vertex.id(), document: org.janusgraph.util.encoding.LongEncoding.encode(vertex.id())]`;

/** Commits one indexed vertex, `commits` times over, and gives the last. */
export const commit = (server: number, { name }: FollowedGraph, commits = 1) =>
  groovy(server, COMMIT, { graph: name, commits });

/** Runs `step` from each of `workers` for `ms`, and gives the steps a second. */
export async function load(
  workers: number,
  ms: number,
  step: (worker: number) => Promise<unknown>,
) {
  const began = performance.now();
  let steps = 0;
  await Promise.all(
    Array.from({ length: workers }, async (_, worker) => {
      for (; performance.now() - began < ms; steps++) await step(worker);
    }),
  );
  return (1000 * steps) / (performance.now() - began);
}

function once<T>(make: () => Promise<T>) {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** Graphwarden with its default settings, on PostgreSQL with fsync. Each graph is made when it is first asked for. */
export async function startStage() {
  const toSearch = await startProxy(openSearchUrl);
  const rig = await startFollowedCluster({ searchUrl: toSearch.url, durable: true });
  const { database } = rig.cluster;

  const untilDrained = (graph: FollowedGraph) =>
    until(
      `${graph.name} is drained`,
      async () => {
        const { state, lagMs } = await graph.index();
        return state === 'current' && lagMs! < 4000;
      },
      180_000,
    );

  return {
    ...rig,
    /** What the indexer, the shield and the graphs that are `faulty` reach OpenSearch through. */
    toSearch,
    untilDrained,
    meterProcessors() {
      return meter({
        ...Object.fromEntries(
          ['server1', 'server2', 'cassandra', 'search'].map((name) => [name, pidOf(name)]),
        ),
        PostgreSQL: database.pid(),
        shield: rig.shield.pid,
        indexer: rig.indexer.pid,
      });
    },
    deferred: once(async () => {
      const graph = await rig.createGraph('deferred', rig.shield.url);
      await graph.setMode('deferred');
      // As if it had long been deferred: just after a change, the follower also checks what the shield has queued.
      await database.query(
        `UPDATE search_indexes SET "modeSetAt" = now() - $2::int * interval '1 ms' WHERE graph = $1`,
        [(await graph.index()).graph.uid, MODE_CHANGE_MS],
      );
      return graph;
    }),
    logged: once(() => rig.createGraph('logged', openSearchUrl)),
    unlogged: once(() => rig.createGraph('unlogged', openSearchUrl, { logged: false })),
    large: () => rig.createGraph('large', openSearchUrl, { logged: false }),
    faulty: {
      direct: once(() => rig.createGraph('direct', toSearch.url)),
      stock: once(() => rig.createGraph('stock', toSearch.url, { logged: false })),
    },
    /** Runs `measure` with the indexer frozen, and has the follower skip what it wrote to `graph`. */
    async asStock<T>(graph: FollowedGraph, measure: () => Promise<T>) {
      const { uid } = (await graph.index()).graph;
      rig.indexer.freeze();
      try {
        return await measure();
      } finally {
        await database.query(
          `UPDATE index_followers SET step = gen_random_uuid(), memory = jsonb_set(memory, '{cursor}', $2)
           WHERE graph = $1`,
          [uid, { head: Date.now(), spans: [] }],
        );
        rig.indexer.thaw();
      }
    },
    async stop() {
      await rig.stop().finally(() => toSearch.stop());
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
