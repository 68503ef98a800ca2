import type { IndexReaders } from '../../engines/roles.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import type { Sql } from '../../store/database.ts';
import { logsAskedFor, noteLogOn } from '../../store/index-work/followers.ts';
import {
  forgetShields,
  latelyDeferred,
  lostShields,
  SHIELD_LIVE_MS,
} from '../../store/index-work/shields.ts';
import { beginRoutineRepairs, scheduleRepair } from '../../store/index-work/verifies.ts';

const LOOK_MS = 2000;

interface Upkeep extends Pick<IndexReaders, 'turnLogOn'> {
  sql: Sql;
  cluster: string;
  log: Log;
  /** How often each index is repaired. */
  everyMs: number;
}

/** A shield that was killed took with it what it knew of writes that it had refused. */
export async function repairAfterShields({
  sql,
  cluster,
}: Pick<Upkeep, 'sql' | 'cluster'>): Promise<void> {
  for (const { id, lostMs } of await lostShields(sql, cluster)) {
    // Its last renewal was one life before its time ran out, and it may have had suspects from before that.
    const indexes = await latelyDeferred(sql, cluster, lostMs + 3 * SHIELD_LIVE_MS);
    await scheduleRepair(
      sql,
      indexes.map((index) => index.id),
    );
    await forgetShields(sql, [id]);
  }
}

async function turnLogsOn({ sql, cluster, turnLogOn }: Upkeep, signal: AbortSignal): Promise<void> {
  const outcomes = await Promise.allSettled(
    (await logsAskedFor(sql, cluster)).map(async ({ uid, name, off }) => {
      await turnLogOn(name, signal);
      if (!off) await noteLogOn(sql, uid);
    }),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/** Starts the work on an engine's indexes that no write sets off. Any number of indexers may do so at once. */
export async function keepUp(upkeep: Upkeep, signal: AbortSignal): Promise<void> {
  const { sql, cluster, everyMs, log } = upkeep;
  await Promise.all([
    repeat(
      'scheduling repairs',
      LOOK_MS,
      () => beginRoutineRepairs(sql, cluster, everyMs),
      log,
      signal,
    ),
    repeat('looking for lost shields', LOOK_MS, () => repairAfterShields(upkeep), log, signal),
    repeat('turning logs on', LOOK_MS, () => turnLogsOn(upkeep, signal), log, signal),
  ]);
}
