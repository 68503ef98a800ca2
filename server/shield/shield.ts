import { timing } from '../contract/limits.ts';
import { messageOf } from '../runtime/errors.ts';
import { createMetrics, listenForHealth } from '../runtime/health.ts';
import { closeServer, createListener, listen, requireLoopback } from '../runtime/listen.ts';
import type { ListenSettings, Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { aborted } from '../runtime/pause.ts';
import { repeat } from '../runtime/repeat.ts';
import type { OpenSearchSettings } from '../search/opensearch/connection.ts';
import { Database } from '../store/database.ts';
import { createHandler } from './handler.ts';
import type { HandlerOptions } from './handler.ts';
import { createShieldMetrics } from './metrics.ts';
import { Queue } from './queue.ts';
import { Upstream } from './upstream.ts';

const RENEW_MS = 1000;
const PROBE_AFTER_MS = 60_000;

export interface ShieldSettings extends ListenSettings, Pick<HandlerOptions, 'credentials'> {
  cluster: string;
  metricsPort: number;
  databaseUrl: string;
  /** How long a write may wait for a database that has gone silent. */
  queueTimeoutMs: number;
  search: OpenSearchSettings;
}

/**
 * Stands between an engine and its search index. It queues the writes to deferred indexes, and passes all
 * else on. It starts and serves with no database, and never calls a coordinator.
 */
export async function startShield(
  settings: ShieldSettings,
  log: Log,
  signal: AbortSignal,
): Promise<Running & { metricsUrl: string }> {
  if (!settings.credentials) requireLoopback(settings, 'Set GRAPHWARDEN_SHIELD_PASSWORD.');
  const { databaseUrl: url, queueTimeoutMs: statementMs } = settings;
  const database = new Database({ url, log, connections: 2, statementMs });
  const queue = new Queue(database, settings.cluster);
  const upstream = new Upstream(settings.search);
  const registry = createMetrics();
  const metrics = createShieldMetrics(registry, queue);

  await queue.renew().catch((error: unknown) => {
    log.warn(`all writes pass through until the database answers: ${messageOf(error)}`);
  });
  const server = createListener(
    settings,
    // JanusGraph keeps idle connections for ever, and loses a write that it sends as one is being closed.
    // So only TCP's probes end those of a server whose host has gone.
    { keepAliveTimeout: 0, keepAlive: true, keepAliveInitialDelay: PROBE_AFTER_MS },
    createHandler({ ...settings, queue, upstream, metrics }),
  );
  const address = await listen(server, settings);
  const drained = new AbortController();
  const health = await listenForHealth(
    { ...settings, port: settings.metricsPort },
    // Searches need no database, so its loss must not take the shield out of a load balancer.
    { metrics: registry, unready: () => (signal.aborted ? 'It is stopping.' : undefined) },
    drained.signal,
  );

  async function run(): Promise<void> {
    const renewing = repeat(
      'reaching the queue',
      RENEW_MS,
      () => queue.renew(),
      log,
      drained.signal,
    );
    await aborted(signal);
    await closeServer(server, timing.shieldDrainMs);
    drained.abort();
    await Promise.all([renewing, health.stopped, upstream.close()]);
    await queue.leave().catch((error: unknown) => {
      log.warn(`an indexer will repair the deferred indexes: ${messageOf(error)}`);
    });
    await database.close();
  }
  return { url: address, metricsUrl: health.url, stopped: run() };
}
