import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { createApi } from '../../server/client/api.ts';
import { Watch } from '../../server/client/watch.ts';
import type { Finding } from '../../server/contract/finding.ts';
import { limits, timing } from '../../server/contract/limits.ts';
import type { Capabilities } from '../../server/contract/replica.ts';
import type { Report } from '../../server/contract/routes/agents.ts';

export interface FleetPlan {
  cluster: string;
  graphs: string[];
  replicas: string[];
  engine?: string;
  observe?: boolean;
  capabilities?: Partial<Capabilities>;
  scriptThreads?: number;
  /** What every replica finds wrong. */
  findings?: Finding[];
  /** By replica: where a stand-in for its server listens. */
  urls?: Record<string, string>;
}

const SCHEMA = {
  properties: { name: 'text', email: 'text' },
  vertices: { person: { properties: ['name', 'email'] } },
} satisfies Report['schema'];

const TICK_MS = 50;

/** `prefix1` to `prefix<count>`. */
export const numbered = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, place) => `${prefix}${place + 1}`);

/** The same at every start, so that a database that was filled once can be used again. */
function uidOf(...names: string[]) {
  const hex = createHash('sha256').update(names.join('/')).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

function* batches<T>(items: T[]) {
  for (let from = 0; from < items.length; from += limits.reportsPerBatch)
    yield items.slice(from, from + limits.reportsPerBatch);
}

/**
 * A cluster with no servers, whose agents are played through the real API. It reaches what built-in
 * servers do not: thousands of graphs, a stale schema, any engine's error. It resolves once every graph
 * is ready on every replica.
 */
export async function standInFleet(coordinator: string, plan: FleetPlan) {
  const { cluster, graphs, replicas, engine = 'hugegraph', observe } = plan;
  const api = createApi({ urls: [coordinator], actor: 'stand-in' });
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const incarnation = uidOf(cluster);
  const watch = new Watch(
    {
      urls: [coordinator],
      cluster,
      kinds: ['cluster'],
      snapshot: false,
      connect: (url) => new WebSocket(url),
    },
    stop.signal,
  );

  /** With an `error`, the replica is lost. */
  const join = (replica: string, error: string | null = null) =>
    api.joinReplica({
      params: { cluster, replica },
      body: {
        incarnation,
        url: plan.urls?.[replica] ?? `http://${replica}.invalid:8080`,
        gremlinUrl: plan.urls?.[replica] ?? null,
        version: '1.7.0',
        capabilities: {
          provisions: true,
          coherentSchema: false,
          fencedDeletes: false,
          ...plan.capabilities,
        },
        error,
        watch: watch.health,
      },
    });

  /** A heartbeat that fails is followed by the next, as a real agent's is. */
  async function keepLease(replica: string) {
    while (!stop.signal.aborted) {
      const body = {
        incarnation,
        watch: watch.health,
        findings: plan.findings ?? [],
        scriptThreads: plan.scriptThreads,
      };
      await Promise.allSettled([
        api.renewReplica({ params: { cluster, replica }, body, signal: stop.signal }),
        sleep(timing.heartbeatMs, undefined, stop),
      ]);
    }
  }

  /** Reports the graphs as ready, unless `fields` say otherwise. */
  async function report(replica: string, names: string[], fields: Partial<Report> = {}) {
    const ready = {
      state: 'READY',
      generation: 1,
      fingerprint: fields.state ? null : 'current',
      schema: SCHEMA,
      error: null,
      attempts: 0,
      nextTryAt: null,
      authoritative: !fields.state,
    } as const;
    for (const batch of batches(names)) {
      const reports = batch.map((name) => ({ graph: uidOf(cluster, name), ...ready, ...fields }));
      await api.reportBindings({
        params: { cluster, replica },
        body: { incarnation, reports, released: [] },
        deadlineMs: 60_000,
      });
    }
  }

  async function adopt(names: string[]) {
    for (const batch of batches(names)) {
      const found = batch.map((name) => ({ space: 'DEFAULT', name, uid: uidOf(cluster, name) }));
      await api.adoptGraphs({
        params: { cluster },
        body: { revision: 0, spaces: ['DEFAULT'], graphs: found },
        deadlineMs: 60_000,
      });
    }
  }

  /**
   * Fails bindings and mends them again, each report a change, on a schedule that does not wait for
   * answers. It leaves all of them ready.
   */
  async function churn(perSecond: number, seconds: number) {
    const size = Math.min(graphs.length, Math.round((perSecond * TICK_MS) / 1000));
    const tickMs = (size * 1000) / perSecond;
    const holdTicks = Math.min(replicas.length, 12);
    const rounds: Promise<void>[] = [];
    const began = performance.now();
    // A round is two ticks' worth of changes: its failures, and later their cure.
    while (rounds.length * 2 * tickMs < seconds * 1000) {
      const round = rounds.length;
      const replica = replicas[round % replicas.length];
      const names = Array.from(
        { length: size },
        (_, place) => graphs[(round * 7 * size + place) % graphs.length],
      );
      const failure = { state: 'FAILED', error: `Store ${round} timed out`, attempts: 1 } as const;
      rounds.push(
        Promise.all([report(replica, names, failure), sleep(holdTicks * tickMs)]).then(() =>
          report(replica, names),
        ),
      );
      await sleep(Math.max(0, began + rounds.length * 2 * tickMs - performance.now()));
    }
    await Promise.all(rounds);
  }

  await api.declareCluster({ params: { cluster }, body: { engine, settings: { observe } } });
  await Promise.all(replicas.map((replica) => join(replica)));
  const leases = replicas.map(keepLease);
  await adopt(graphs);
  for (const replica of replicas) {
    const { bindings } = await api.getReplica({ params: { cluster, replica } });
    if (bindings.READY < graphs.length) await report(replica, graphs);
  }

  return {
    api,
    join,
    adopt,
    report,
    churn,
    async stop() {
      stop.abort();
      await Promise.all(leases);
    },
  };
}

export type StandInFleet = Awaited<ReturnType<typeof standInFleet>>;
