import { isDeepStrictEqual } from 'node:util';
import type { ReadIndexWrites } from '../../engines/deferral.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import type { Sql } from '../../store/database.ts';
import {
  readDeferralFacts,
  saveDeferral,
  sweepDeferrals,
} from '../../store/index-work/deferrals.ts';
import { knownShields } from '../../store/index-work/shields.ts';
import { judgeDeferral } from './judge.ts';

const REVIEW_MS = 4000;

/** Keeps the record of which graphs may be deferred, and which servers use a shield. A round asks each server once. */
export function reviewDeferrals(
  {
    sql,
    cluster,
    readWrites,
    log,
  }: { sql: Sql; cluster: string; readWrites: ReadIndexWrites; log: Log },
  signal: AbortSignal,
): Promise<void> {
  async function review(): Promise<void> {
    const answers = await readWrites(signal);
    const shields = await knownShields(sql, cluster);
    const { embedded, replicas: ids, graphs } = await readDeferralFacts(sql, cluster);
    for (const { uid, name, deferral } of graphs) {
      signal.throwIfAborted();
      const replicas = ids.map((id) => ({ id, writes: answers.get(id)?.get(name) }));
      const judged = judgeDeferral(deferral ?? undefined, { embedded, shields, replicas });
      if (!isDeepStrictEqual(judged, deferral)) await saveDeferral(sql, { cluster, uid }, judged);
    }
    await sweepDeferrals(sql, cluster);
  }
  return repeat('checking how the servers write their indexes', REVIEW_MS, review, log, signal);
}
