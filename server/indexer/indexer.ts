import type { Registry } from 'prom-client';
import type { AnyBackend } from '../contract/schema/spec.ts';
import { Bell } from '../runtime/bell.ts';
import { messageOf } from '../runtime/errors.ts';
import { listenForHealth } from '../runtime/health.ts';
import type { ListenSettings, Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { repeat } from '../runtime/repeat.ts';
import type { Database } from '../store/database.ts';
import { dueIndexes, endLeases, renewIndexer, vacuumWork } from '../store/index-work/indexers.ts';
import { WORK_CHANNEL } from '../store/index-work/sql.ts';
import { listenFor } from '../store/notifications.ts';
import { patiently } from '../store/open.ts';
import type { IndexerSettings } from './context.ts';
import type { Documents } from './documents.ts';
import { Duties } from './duties.ts';
import { createIndexerMetrics } from './metrics.ts';

const HEARTBEAT_MS = 2000;
const LIVE_MS = 10_000;
const VACUUM = { everyMs: 30_000, afterItems: 20_000 };

/** What an indexer does for one engine. */
export interface Workload {
  /** It leaves the indexes of other backends to other indexers. */
  backends: Partial<Record<AnyBackend, Documents>>;
  /** Each runs beside the queue's duties until the indexer's signal aborts, and never rejects. */
  tasks: (() => Promise<void>)[];
}

export interface IndexerOptions extends ListenSettings, Workload {
  cluster: string;
  id: string;
  database: Database;
  settings: IndexerSettings;
  metrics: Registry;
  log: Log;
}

/** Turns a cluster's index work into documents. It needs the database and the backends, and no coordinator. */
export async function startIndexer(options: IndexerOptions, signal: AbortSignal): Promise<Running> {
  const { cluster, id, database: sql, settings, log } = options;
  const metrics = createIndexerMetrics(options.metrics);
  let unvacuumed = 0;
  const duties = new Map(
    Object.entries(options.backends).map(([name, documents]) => [
      name as AnyBackend,
      new Duties({ sql, documents, settings, metrics, log, signal }, (items) => {
        unvacuumed += items;
      }),
    ]),
  );
  const self = { cluster, id, backends: [...duties.keys()] };

  let seenAt = -Infinity;
  /** Undefined after a heartbeat that failed. */
  let databaseRun: string | undefined;
  async function heartbeat(): Promise<void> {
    const before = databaseRun;
    databaseRun = undefined;
    const now = await renewIndexer(sql, self, LIVE_MS);
    if (now !== before && seenAt > -Infinity) await endLeases(sql, cluster);
    databaseRun = now;
    seenAt = performance.now();
    for (const each of duties.values()) each.forgetIdle();
  }

  const news = new Bell();
  let unseen = false;
  function onWork(index: string): void {
    if ([...duties.values()].some((each) => each.wake(index))) return;
    unseen = true;
    news.ring();
  }

  async function look(): Promise<void> {
    unseen = false;
    try {
      for (const index of await dueIndexes(sql, cluster, self.backends, settings.recheckMs))
        duties.get(index.backend)?.take(index);
    } finally {
      await news.until(() => unseen || undefined, settings.pollMs, signal);
    }
  }

  async function vacuum(): Promise<void> {
    if (unvacuumed < VACUUM.afterItems) return;
    unvacuumed = 0;
    await vacuumWork(sql);
  }

  const unready = (): string | undefined =>
    performance.now() - seenAt < LIVE_MS ? undefined : 'The database does not answer.';
  const health = await listenForHealth(options, { metrics: options.metrics, unready }, signal);
  await patiently(heartbeat, signal);

  async function run(): Promise<void> {
    await Promise.all([
      health.stopped,
      ...options.tasks.map((task) => task()),
      listenFor(sql.url, WORK_CHANNEL, onWork, signal),
      repeat('looking for work', 1, look, log, signal),
      repeat('the heartbeat', HEARTBEAT_MS, heartbeat, log, signal),
      repeat('vacuuming the queue', VACUUM.everyMs, vacuum, log, signal),
    ]);
    await Promise.all([...duties.values()].map((each) => each.stopped()));
    await renewIndexer(sql, self, 0).catch((error: unknown) =>
      log.warn(`it will count as live for ${LIVE_MS / 1000} s more: ${messageOf(error)}`),
    );
  }
  return { url: health.url, stopped: run() };
}
