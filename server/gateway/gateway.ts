import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Mirror } from '../client/mirror.ts';
import { connectWith } from '../client/node-socket.ts';
import type { Protocol } from '../engines/protocol.ts';
import { messageOf, StartError } from '../runtime/errors.ts';
import { createMetrics, listenForHealth } from '../runtime/health.ts';
import { requireLoopback } from '../runtime/listen.ts';
import type { Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { apiOf, Front } from './front.ts';
import type { FrontSettings } from './front.ts';
import { registerTableMetrics } from './metrics/metrics.ts';
import { QueryReporter } from './queries/reporter.ts';
import { Fence } from './table/fence.ts';
import type { Table } from './table/fence.ts';
import { Heartbeat, stopsRouting } from './table/heartbeat.ts';
import { readTable, TableSaver } from './table/saved-table.ts';
import { WorkerPool } from './workers/pool.ts';

export interface GatewaySettings extends FrontSettings {
  /** The name of the engine whose protocol this is. */
  engine: string;
  protocol: Protocol;
  metricsPort: number;
  /** Where the table is saved. */
  dataDir: string;
}

const FIRST_TABLE_MS = 3000;

/** One member of the cluster, with one table and one lease, however many workers serve its clients. */
export async function startGateway(
  { protocol, ...settings }: GatewaySettings,
  log: Log,
  stopping: AbortSignal,
): Promise<Running & { metricsUrl: string }> {
  const { id, cluster, coordinators: urls, token } = settings;
  // A gateway that needs no token belongs to a cluster whose built-in servers check nobody.
  if (token === undefined)
    requireLoopback(settings, 'Give the gateway an agent token, in GRAPHWARDEN_TOKEN.');
  const file = join(settings.dataDir, `gateway-${cluster}-${encodeURIComponent(id)}.table`);
  await mkdir(settings.dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartError(`Cannot use the data folder ${settings.dataDir}: ${messageOf(error)}`);
  });
  const halting = new AbortController();
  const halt = halting.signal;

  const saver = new TableSaver();
  let heartbeat: Heartbeat | undefined = undefined;
  let failedConnections = 0;
  const mirror: Mirror = new Mirror(
    {
      urls,
      cluster,
      kinds: ['cluster', 'replica', 'gateway', 'graph', 'binding'],
      connect: connectWith(token),
      saved: await readTable(file, cluster, log),
      onEvents(events) {
        fence.review(events);
        if (events.some(stopsRouting)) void heartbeat?.beat();
        saver.touch();
      },
      onReconnect({ missed }) {
        log.info({ missed }, 'The table is current.');
        failedConnections = 0;
        fence.review();
        void heartbeat?.beat();
        saver.touch();
      },
      onDisconnect(reason) {
        front.follow([]);
        if (failedConnections++ === 0)
          log.warn({ reason }, 'Routing on the last table until a coordinator answers.');
      },
    },
    halt,
  );
  const metrics = createMetrics();
  const fence = new Fence(mirror, (changes) => front.follow(changes));
  const table: Table = Object.assign(mirror, { assurance: fence.assurance });
  registerTableMetrics(metrics, table, saver);
  const parts = { protocol, mirror: table, metrics, log, stopping };
  const pool = settings.workers > 1 ? new WorkerPool(settings, parts) : undefined;
  const front = pool ?? new Front(settings, parts);

  const wrongEngine = (): string | undefined => {
    const engine = mirror.state.cluster?.engine ?? settings.engine;
    if (engine === settings.engine) return undefined;
    return `The cluster ${cluster} runs ${engine}, not ${settings.engine}. Start its gateway with --engine ${engine}.`;
  };
  const unready = (): string | undefined => {
    if (stopping.aborted) return 'The gateway is stopping.';
    if (pool?.serving === 0) return 'None of its workers is running.';
    if (mirror.state.cluster) return wrongEngine();
    return `The gateway has no saved table, and no coordinator has told it of the cluster ${cluster}.`;
  };

  let url: string, monitor: Running;
  try {
    // The saved table may be behind what this gateway has acknowledged, so it is only a last resort.
    const tried = (): true | undefined =>
      mirror.health.connected || failedConnections >= urls.length || undefined;
    await mirror.changed.until(tried, FIRST_TABLE_MS, stopping);
    const mistake = wrongEngine();
    if (mistake) throw new StartError(mistake);
    monitor = await listenForHealth(
      { ...settings, port: settings.metricsPort, advertise: undefined },
      { metrics: pool?.metrics ?? metrics, unready },
      halt,
    );
    url = await front.listen();
  } catch (error) {
    halting.abort();
    throw error;
  }

  const member = { id, cluster, api: apiOf(settings), mirror, log, halt };
  heartbeat = new Heartbeat(member, url, () => front.traffic(), fence);
  if (mirror.health.connected) await heartbeat.beat();
  const stopped = Promise.all([
    front.run().then(() => halting.abort()),
    heartbeat.run(),
    new QueryReporter(member, front.books, settings.workers).run(),
    fence.run(log, halt),
    saver.run(file, mirror, log, halt),
    monitor.stopped,
  ]);
  return { url, metricsUrl: monitor.url, stopped: stopped.then(() => {}) };
}
