import type { ENGINE_ROUTES, routes } from '../contract/routes.ts';
import { loadOfAll } from '../engines/roles.ts';
import { createMetrics } from '../runtime/health.ts';
import { closeServer, listen } from '../runtime/listen.ts';
import type { ListenSettings, Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { EVENTS_CHANNEL } from '../store/commit.ts';
import { listenFor } from '../store/notifications.ts';
import { openDatabase, patiently } from '../store/open.ts';
import { prismaOn } from '../store/prisma.ts';
import { startAccess } from './access/start.ts';
import type { AccessSettings } from './access/start.ts';
import { AlertSender } from './alerts/delivery/sender.ts';
import type { Destination } from './alerts/delivery/destinations.ts';
import type { Handlers } from './context.ts';
import { accessHandlers } from './handlers/access.ts';
import { agentHandlers } from './handlers/agents.ts';
import { alertHandlers } from './handlers/alerts.ts';
import { clusterHandlers } from './handlers/clusters.ts';
import { detachmentHandlers } from './handlers/detachment.ts';
import { eventHandlers } from './handlers/events.ts';
import { gatewayHandlers } from './handlers/gateways.ts';
import { graphHandlers } from './handlers/graphs.ts';
import { indexHandlers } from './handlers/indexes.ts';
import { operationHandlers } from './handlers/operations.ts';
import { queryHandlers } from './handlers/queries.ts';
import { rolloutHandlers } from './handlers/rollouts.ts';
import { schemaHandlers } from './handlers/schemas.ts';
import { trialHandlers } from './handlers/trial.ts';
import { createHttpServer } from './http/server.ts';
import { tellOfVerifies } from './indexes/history.ts';
import { exposeIndexes } from './indexes/metrics.ts';
import { IndexMonitor } from './indexes/monitor.ts';
import { Leases } from './leases.ts';
import { Ledger } from './ledger.ts';
import { exposeCoordinator } from './metrics.ts';
import { Shutdown } from './shutdown.ts';
import { keepSweeping } from './sweep.ts';
import type { SweepSettings } from './sweep.ts';
import { CURRENT_MS, WatchHub } from './watch/hub.ts';

export interface CoordinatorSettings extends ListenSettings, AccessSettings, SweepSettings {
  databaseUrl: string;
  leaseMs: number;
  version: string;
  dashboardUrl: string | undefined;
  /** Where people reach the dashboard, if not at the address that it listens on. */
  publicUrl: string | undefined;
  destinations: readonly Destination[];
  alertRepeatMs: number;
  /** The age at which an index's backlog is an alert. */
  oldBacklogMs: number;
  log: Log;
}

const ownHandlers: Omit<Handlers<typeof routes>, keyof typeof ENGINE_ROUTES> = {
  ...graphHandlers,
  ...schemaHandlers,
  ...operationHandlers,
  ...indexHandlers,
  ...trialHandlers,
  ...queryHandlers,
  ...clusterHandlers,
  ...rolloutHandlers,
  ...detachmentHandlers,
  ...eventHandlers,
  ...alertHandlers,
  ...accessHandlers,
  ...agentHandlers,
  ...gatewayHandlers,
};

export async function startCoordinator(
  settings: CoordinatorSettings,
  stopping: AbortSignal,
): Promise<Running> {
  const shutdown = new Shutdown(stopping);
  const signal = shutdown.halt;
  const { databaseUrl, log, version } = settings;
  const database = await openDatabase({ url: databaseUrl, log, statementMs: 10_000 }, signal);
  const access = await patiently(() => startAccess(database, settings), signal);
  const { keyring, gate } = access;
  const withPrisma = prismaOn(database);
  const leases = new Leases(database, settings.leaseMs);
  const ledger = new Ledger(database, leases);
  const indexes = new IndexMonitor(database, ledger, leases, settings.oldBacklogMs);
  const remedies = await loadOfAll('remedies');
  const handlers = Object.assign(
    {},
    ownHandlers,
    ...[...remedies.values()].map((one) => one.handlers),
  ) as Handlers<typeof routes>;
  const context = { ledger, leases, indexes, database, withPrisma, keyring, remedies, version };
  await patiently(() => ledger.sync().then(() => leases.refresh()), signal);

  const hub = new WatchHub(context, gate, signal);
  const health = {
    metrics: createMetrics(),
    unready() {
      if (stopping.aborted) return 'The coordinator is stopping.';
      return ledger.ageMs > CURRENT_MS ? 'The database does not answer.' : undefined;
    },
  };
  const server = await createHttpServer(
    { ...settings, context, handlers: shutdown.follow(handlers), gate, hub, health },
    signal,
  );
  const url = await listen(server, settings);

  const { publicUrl = url, alertRepeatMs: repeatMs, leaseMs } = settings;
  const senders = settings.destinations.map(
    (destination) => new AlertSender(destination, context, { publicUrl, repeatMs, leaseMs, log }),
  );
  exposeCoordinator(health.metrics, context, hub, senders);
  exposeIndexes(health.metrics, indexes);

  const onCommit = (id: string): void => {
    // The sweep reports a database that does not answer.
    if (!ledger.knows(id)) ledger.sync().catch(() => undefined);
  };
  const stopped = Promise.all([
    keepSweeping(context, settings, log, signal),
    indexes.run(log, signal),
    tellOfVerifies(context, log, signal),
    access.run(signal),
    ...senders.map((sender) => sender.run(signal)),
    listenFor(databaseUrl, EVENTS_CHANNEL, onCommit, signal),
  ])
    .then(() => closeServer(server, 5000))
    .then(() => database.close());
  return { url, stopped };
}
