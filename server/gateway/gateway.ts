import { setMaxListeners } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createApi } from '../client/api.ts';
import { Mirror } from '../client/mirror.ts';
import { connectWith } from '../client/node-socket.ts';
import type { Protocol } from '../engines/protocol.ts';
import { messageOf, StartError } from '../runtime/errors.ts';
import { createMetrics, listenForHealth } from '../runtime/health.ts';
import { createListener, listen, requireLoopback } from '../runtime/listen.ts';
import type { ListenSettings, Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { bounds } from './bounds.ts';
import { Changes } from './changes.ts';
import type { Context } from './context.ts';
import { Drain } from './drain.ts';
import type { StopSettings } from './drain.ts';
import { Forwarder } from './forwarder.ts';
import { createHandler } from './handler.ts';
import { Heartbeat, stopsRouting } from './heartbeat.ts';
import { Holds } from './holds.ts';
import { Meter } from './meter.ts';
import { registerMetrics } from './metrics.ts';
import { Router } from './router.ts';
import { readTable, TableSaver } from './saved-table.ts';
import { SocketOrPlainMessage, Sockets } from './sockets/sockets.ts';
import { Tasks } from './tasks.ts';
import { trafficOf } from './traffic.ts';
import { Usher } from './usher.ts';

export interface GatewaySettings extends ListenSettings, StopSettings {
  id: string;
  cluster: string;
  /** The name of the engine whose protocol this is. */
  engine: string;
  protocol: Protocol;
  coordinators: readonly string[];
  /** For the coordinators alone: it is never sent to a replica. */
  token?: string | undefined;
  metricsPort: number;
  /** Where the table is saved. */
  dataDir: string;
  holdMs: number;
}

const FIRST_TABLE_MS = 3000;
/** Longer than common clients keep an idle connection, so that they close it and lose no request. */
const KEEP_ALIVE_MS = 305_000;

export async function startGateway(
  settings: GatewaySettings,
  log: Log,
  stopping: AbortSignal,
): Promise<Running & { metricsUrl: string }> {
  const { id, cluster, protocol, coordinators: urls, token, allowedHosts } = settings;
  // A gateway that needs no token belongs to a cluster whose built-in servers check nobody.
  if (token === undefined)
    requireLoopback(settings, 'Give the gateway an agent token, in GRAPHWARDEN_TOKEN.');
  const file = join(settings.dataDir, `gateway-${cluster}-${encodeURIComponent(id)}.table`);
  await mkdir(settings.dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartError(`Cannot use the data folder ${settings.dataDir}: ${messageOf(error)}`);
  });
  const halting = new AbortController();
  const halt = halting.signal;
  setMaxListeners(0, halt);

  const saver = new TableSaver();
  let acknowledge = (): void => {};
  let failedConnections = 0;
  const mirror: Mirror = new Mirror(
    {
      urls,
      cluster,
      kinds: ['cluster', 'replica', 'graph', 'binding'],
      connect: connectWith(token),
      saved: await readTable(file, cluster, log),
      onEvents(events) {
        if (events.some(({ kind }) => kind === 'replica')) router.review();
        if (events.some(stopsRouting)) acknowledge();
        saver.touch();
      },
      onReconnect({ missed }) {
        log.info({ missed }, 'The table is current.');
        failedConnections = 0;
        router.review();
        acknowledge();
        saver.touch();
      },
      onDisconnect(reason) {
        if (failedConnections++ === 0)
          log.warn({ reason }, 'Routing on the last table until a coordinator answers.');
      },
    },
    halt,
  );
  const router = new Router(mirror, protocol.ping, log);
  const drain = new Drain(settings, stopping);
  const { lastCall } = drain;
  const holds = new Holds(settings.holdMs, lastCall);
  const meter = new Meter();
  const api = createApi({ urls, token, actor: `gateway ${id}` });
  const context: Context = { id, cluster, protocol, api, mirror, router, holds, meter, log, halt };

  const usher = new Usher(context);
  const forwarder = new Forwarder(context, usher);
  const tasks = new Tasks(context);
  const changes = new Changes(context, forwarder, tasks);
  const metrics = createMetrics();
  const measure = registerMetrics(
    metrics,
    context,
    tasks,
    saver,
    (): number => sockets?.count ?? 0,
  );
  const handle = createHandler(context, { forwarder, changes, tasks, measure, allowedHosts });
  const { socket } = protocol;
  const sockets =
    socket && new Sockets({ context, socket, usher, measure, lastCall }, allowedHosts);
  const server = createListener(
    settings,
    { keepAliveTimeout: KEEP_ALIVE_MS, IncomingMessage: SocketOrPlainMessage },
    drain.around(handle),
  );
  if (sockets) server.on('upgrade', (request, tcp, head) => sockets.accept(request, tcp, head));
  server.maxConnections = bounds.connections;

  const wrongEngine = (): string | undefined => {
    const engine = mirror.state.cluster?.engine ?? settings.engine;
    if (engine === settings.engine) return undefined;
    return `The cluster ${cluster} runs ${engine}, not ${settings.engine}. Start its gateway with --engine ${engine}.`;
  };
  const unready = (): string | undefined => {
    if (stopping.aborted) return 'The gateway is stopping.';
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
      { metrics, unready },
      halt,
    );
    url = await listen(server, settings);
  } catch (error) {
    halting.abort();
    throw error;
  }

  const heartbeat = new Heartbeat(context, url, () => trafficOf(context, sockets?.count ?? 0));
  acknowledge = () => void heartbeat.beat();
  if (mirror.health.connected) await heartbeat.beat();
  const loops = [heartbeat.run(), saver.run(file, mirror, log, halt)];

  async function stop(): Promise<void> {
    await drain.run(server, sockets);
    halting.abort();
    router.destroy();
    await Promise.all([
      ...loops,
      sockets?.stop(),
      changes.stopped(),
      tasks.stopped(),
      monitor.stopped,
    ]);
  }
  return { url, metricsUrl: monitor.url, stopped: stop() };
}
