import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import { readJumps } from '../../store/queries/jumps.ts';
import type { Jump } from '../../store/queries/jumps.ts';
import type { Reading } from '../alerts/reading.ts';
import { openAlertIds } from '../alerts/reading.ts';
import type { Context } from '../context.ts';

const LOOK_MS = 10_000;

export interface JumpReading extends Reading {
  jumps: Jump[];
}

/** Reads which digests have become slower or begun to fail, for the alert. */
export class JumpWatch {
  reading: JumpReading | undefined;

  run({ database, ledger, leases }: Context, log: Log, signal: AbortSignal): Promise<void> {
    const look = async (): Promise<void> => {
      const [now, knownAlerts] = [leases.now(), openAlertIds(ledger.clusters.values())];
      this.reading = {
        at: new Date(now).toISOString(),
        knownAlerts,
        jumps: await readJumps(database, now),
      };
    };
    return repeat('comparing the digests', LOOK_MS, look, log, signal);
  }
}
