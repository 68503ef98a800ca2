import { createApi } from '../client/api.ts';
import { Mirror } from '../client/mirror.ts';
import { connectWith } from '../client/node-socket.ts';
import type { GraphName } from '../contract/names.ts';
import { runnerOf } from '../contract/operation.ts';
import type { WatchHealth } from '../contract/replica.ts';
import type { SchemaNews } from '../contract/schema/news.ts';
import type { Admin } from '../engines/engine.ts';
import { Bell } from '../runtime/bell.ts';
import type { Log } from '../runtime/log.ts';
import { pause } from '../runtime/pause.ts';
import { repeat } from '../runtime/repeat.ts';
import type { Binder } from './binder.ts';
import { discover } from './discovery.ts';
import { IndexWorker } from './index-worker.ts';
import type { Parts } from './parts.ts';
import { Reconciler } from './reconciler.ts';
import { Reporter } from './reporter.ts';
import { Restarter } from './restarter.ts';
import { probeServer } from './server-probe.ts';
import { Session } from './session.ts';
import type { Identity } from './session.ts';
import { Sizer } from './sizer.ts';
import { stuckIndexFinder } from './stuck-indexes.ts';
import { countThreads } from './threads.ts';
import { unmarkWhenNext } from './unmarking.ts';

export interface AgentOptions extends Identity {
  coordinators: readonly string[];
  token?: string | undefined;
  admin: Admin;
  /** In place of the admin's own liveness probe. */
  describe?: Admin['describe'];
  log: Log;
  /** What restarts the server, for a shell. */
  restartCommand?: string | undefined;
  /** For a cache beside the agent: see `WatchOptions`. */
  onReconnect?: (info: { missed: boolean }) => void;
}

export interface Figures {
  membership: boolean;
  watch: WatchHealth;
  queued: number;
  bindings: Binder['state'][];
}

export interface Agent {
  id: string;
  /** Proves a graph now, as its schema may have changed. */
  check(name: GraphName): void;
  /** Why the replica is not doing its job, or undefined. */
  unready(): string | undefined;
  /** False when the replica is known to be down, or is drained and runs no operation. */
  needed(): boolean;
  /** For a gateway that has lost its lease, and routes by the revision `after`. */
  schemaNews(after: number): SchemaNews;
  /** Why the server is to be restarted now, or undefined. Asking says that someone would do so. */
  restartDue(): string | undefined;
  figures(): Figures;
  stopped: Promise<void>;
}

/** Each graph is proven, and the server is diagnosed and listed, this often. */
const CHECK_MS = 5000;
/** With many graphs the rounds stretch, so that the engine gets at most 20 proofs a second. */
const CHECK_GAP_MS = 50;
const LIST_MS_PER_GRAPH = 10;
/** How long the first join waits for the watch, so that the replica is not live before it can hear. */
const FIRST_CONNECT_MS = 2000;

/** Makes one replica match the coordinator's state, and reports what it proves, until `signal` aborts. */
export function startAgent(options: AgentOptions, signal: AbortSignal): Agent {
  const { coordinators: urls, token, cluster, id, admin, log } = options;
  const api = createApi({ urls, token, actor: `agent ${id}` });
  const joined = new Bell();

  const mirror: Mirror = new Mirror(
    {
      urls,
      cluster,
      replica: id,
      kinds: ['cluster', 'space', 'replica', 'graph', 'operation'],
      connect: connectWith(token),
      onEvents(events) {
        for (const event of events) {
          if (event.kind === 'graph' || event.kind === 'operation') reconciler.wake(event.value);
          if (event.kind === 'graph' && event.value.size?.found === null) sizer.wake(event.value);
          if (event.kind === 'cluster') reconciler.restate();
        }
      },
      onReconnect(info) {
        if (info.missed) {
          session.historyChanged();
          reconciler.restate();
        }
        session.beatNow();
        options.onReconnect?.(info);
      },
    },
    signal,
  );
  admin.meet?.(() =>
    mirror.state.replicaList().map((peer) => ({ ...peer, live: peer.presence === 'live' })),
  );
  const session = new Session({
    ...options,
    api,
    mirror,
    onWanted: (graph) => reconciler.wake(graph),
    onJoined() {
      reporter.clear();
      reconciler.restate();
      joined.ring();
    },
  });
  const reporter = new Reporter(api, session, log);
  const parts: Parts = { api, admin, mirror, session, log };
  const reconciler = new Reconciler({ ...parts, reporter }, signal);
  const restarter = new Restarter({ ...parts, url: options.url, command: options.restartCommand });
  const remedy = admin.remedies?.({ api, mirror, session });
  const builder = new IndexWorker(parts);
  const sizer = new Sizer(parts, signal);
  const findStuck = stuckIndexFinder(parts);

  async function checkEach(): Promise<void> {
    const graphs = [...mirror.state.graphs.values()];
    for (const graph of graphs) {
      await pause(Math.max(CHECK_GAP_MS, CHECK_MS / graphs.length), signal);
      if (signal.aborted) return;
      reconciler.check(graph, 'routine');
    }
    if (!graphs.length) await pause(CHECK_MS, signal);
  }

  /** Repeats a step that needs a usable server, beginning as soon as there is one. */
  const whileJoined = (what: string, step: () => Promise<void>): Promise<void> =>
    repeat(
      what,
      CHECK_MS,
      async () => {
        if (await joined.until(() => session.membership, 60_000, signal)) await step();
      },
      log,
      signal,
    );

  const stopped = Promise.all([
    probeServer(
      options.describe ?? ((within) => admin.describe(within)),
      (incarnation) => session.observe(incarnation),
      signal,
    ),
    mirror.changed
      .until(() => mirror.health.connected || undefined, FIRST_CONNECT_MS, signal)
      .then(() => session.run(signal)),
    reporter.run(signal),
    remedy && repeat('applying a remedy', 1000, () => remedy(signal), log, signal),
    builder.run(signal),
    repeat('checking the bindings', 0, checkEach, log, signal),
    whileJoined('listing the graphs', async () => {
      await discover(parts, signal);
      await pause(mirror.state.graphs.size * LIST_MS_PER_GRAPH, signal);
    }),
    whileJoined('undoing our changes', () => unmarkWhenNext(parts, signal)),
    whileJoined('restarting the server', () => restarter.cure(reconciler.stuck(), signal)),
    whileJoined("counting the server's threads", async () => {
      if (admin.nameThread) session.scriptThreads ??= await countThreads(admin.nameThread, signal);
    }),
    whileJoined('diagnosing the server', async () => {
      const { incarnation } = session.membership ?? {};
      const findings = [...(await admin.diagnose(signal)), ...(await findStuck(signal))];
      if (incarnation === session.membership?.incarnation)
        session.findings = findings.slice(0, 100);
    }),
  ]);

  return {
    id,
    check: (name) => reconciler.check(name, 'urgent'),
    unready: () => session.serverError ?? session.trouble,
    needed() {
      const { replicas, openOperations } = mirror.state;
      if (session.reportedDown) return false;
      return (
        !replicas.get(id)?.draining ||
        [...openOperations.values()].some((one) => runnerOf(one)?.replica === id && !one.index)
      );
    },
    schemaNews: (after) =>
      [...mirror.state.graphs.values()]
        .filter(({ generationRevision }) => generationRevision > after)
        .map((graph) => ({
          graph: graph.uid,
          generation: graph.generation,
          provenOn: reconciler.hasProven(graph) ? id : null,
        })),
    restartDue: () => restarter.probe(),
    figures: () => ({
      membership: session.membership !== undefined,
      watch: mirror.health,
      queued: reconciler.queued,
      bindings: reconciler.bindingStates(),
    }),
    stopped: stopped.then(() => undefined),
  };
}
